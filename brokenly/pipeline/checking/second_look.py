"""Confirms a job's new failures before anyone is told of them."""

from brokenly.model.notices import NoticeCode
from brokenly.pipeline.checking.context import CheckContext
from brokenly.pipeline.checking.stages import checking
from brokenly.pipeline.run import Run
from brokenly.rules.verdicts.changes import NO_ANSWER, suspects_own_network
from brokenly.store.notifications import subscribers
from brokenly.store.scanning import link_queue


async def confirm_failures(run: Run, context: CheckContext) -> None:
    """If our own network may be at fault, those that got no answer wait for the next scan instead."""
    suspect = suspects_own_network(await run.store(link_queue.answers, run.claim))
    if suspect:
        run.notices.add(
            NoticeCode.MASS_FAILURE,
            "Several unrelated shops gave no answer at all, which may be a fault in the checker's own "
            "network. An alert about such links waits until another scan agrees.",
        )
    if await run.store(subscribers.has_subscribers, run.claim.db, run.site.id):
        async with checking(run, context) as checks:
            await checks.look_again(except_reasons=NO_ANSWER if suspect else ())
