"""Checks replacements before they are written, and keeps what that showed, so that none is clicked twice."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta

from pydantic import TypeAdapter

from brokenly.model.findings import CheckResult, DueLink
from brokenly.model.links import LinkKind
from brokenly.model.verdict import Status
from brokenly.pipeline.checking.checker import results_of
from brokenly.pipeline.checking.context import CheckContext
from brokenly.pipeline.checking.stages import checking
from brokenly.pipeline.run import Run
from brokenly.rules.affiliate.target import target_key
from brokenly.store.fixing import site_links
from brokenly.store.queries.batches import PREVIEW_LASTS
from brokenly.store.scanning import ledger, link_queue, results
from brokenly.store.tables.columns import now
from brokenly.store.tables.edits import Batch, BatchLink

RESULT = TypeAdapter(CheckResult)
_CLICK_TRUSTED_FOR = timedelta(days=7)


async def check_replacements(run: Run, context: CheckContext, urls: Iterable[str]) -> dict[str, CheckResult]:
    """A programme is clicked once, and not at all if the site's own links have lately shown that it works."""
    working = await _lately_working(run)
    keys = {url: target_key(url) for url in urls}
    due: dict[str, DueLink] = {}
    for url, key in keys.items():
        known = context.classifier.classify(url)
        vouched = bool(known and known.programme in working)
        # A candidate gets a verdict whatever it proves to be, and is doubted as an affiliate link is.
        due.setdefault(key, DueLink(len(due), url, LinkKind.CANDIDATE, len(due), skip_network=vouched))
    found = {result.link.id: result for result in await results_of(context, due.values())}
    return {url: found[due[key].id] for url, key in keys.items()}


def not_seen_to_work(link: BatchLink) -> bool:
    """Whether the preview checked its replacement, and found it anything but healthy."""
    verdict = RESULT.validate_json(link.result).verdict if link.result else None
    return verdict is not None and verdict.status is not Status.HEALTHY


async def update_statuses(
    run: Run, context: CheckContext, batch: Batch, checked: Sequence[BatchLink]
) -> None:
    """Gives verdicts to the links that a step has put on the site. `checked` had theirs in the preview."""
    await run.store(link_queue.make_all_due, run.claim)
    await run.store(ledger.reserve_checks, run.claim, True)
    kept, to_resolve = [], []
    for link, result in await _still_standing(run, batch, checked):
        known = context.classifier.classify(link.url)
        if link.kind is LinkKind.AFFILIATE and (context.is_own(link.url) or not (known and known.affiliate)):
            to_resolve.append(replace(link, skip_network=result.reached_destination))
        elif result.clicked or not link.must_click:
            kept.append(replace(result, link=link, kind=link.kind, was_resolved=False))
    if kept := kept + await results_of(context, to_resolve):
        await run.store(results.save_results, run.claim, kept)
    async with checking(run, context) as checks:
        checks.vouch_for(await _lately_working(run) if checked else ())
        await checks.resume()
        await checks.resolve_hidden_links()
        await checks.check_what_is_due()


async def _still_standing(
    run: Run, batch: Batch, checked: Sequence[BatchLink]
) -> list[tuple[DueLink, CheckResult]]:
    """The job's links whose result in the preview is recent, and the last that is known of them."""
    if now() - batch.made_at >= PREVIEW_LASTS:
        return []
    previewed = {
        target_key(link.url if link.is_cloak else link.new_url): RESULT.validate_json(link.result)
        for link in checked
        if link.new_url and link.result
    }
    overtaken = await run.store(site_links.checked_since, run.claim.db, run.site.id, batch.made_at)
    return [
        (link, result)
        for link in await run.store(ledger.paid_for, run.claim)
        if (result := previewed.get(target_key(link.url)))
        and not (result.deferred or link.target_id in overtaken)
    ]


async def _lately_working(run: Run) -> set[str]:
    return await run.store(link_queue.working_programmes, run.claim, now() - _CLICK_TRUSTED_FOR)
