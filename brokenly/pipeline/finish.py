"""Closes a job's books: what it carried over and what it left alone."""

from brokenly.model.notices import NoticeCode
from brokenly.pipeline.run import Run
from brokenly.rules.amazon.urls import is_amazon_host
from brokenly.rules.urls.display import readable_host
from brokenly.rules.verdicts.reasons import CONNECT_API
from brokenly.store.scanning import audits, ledger


async def finish(run: Run) -> None:
    await run.store(audits.set_warnings, run.claim)

    for host in sorted(run.fetcher.pacer.backed_off):
        advice = f" {CONNECT_API}" if is_amazon_host(host) and not run.amazon else ""
        name = readable_host(host)
        message = f"{name} kept refusing requests, so the rest are left for the next scan, uncharged."
        run.notices.add(NoticeCode.BACKED_OFF, message + advice)
    waiting, by_plan = await run.store(ledger.carry_over, run.claim)
    if waiting and run.options.max_checks == 0:
        run.notices.add(
            NoticeCode.CARRIED_OVER,
            "Checks per scan is 0, so no link was checked. Clear that limit to check them.",
        )
    elif waiting:
        limit = "The plan's checks for this cycle" if by_plan else "The checks allowed for one scan"
        run.notices.add(
            NoticeCode.CARRIED_OVER,
            f"{limit} ran out. Links carried over, to go first next time: {waiting:,}.",
        )
