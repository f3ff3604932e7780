"""Checks replacements before they are written, and keeps what that showed, so that none is clicked twice."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pydantic import TypeAdapter

from brokenly.model.findings import CheckResult, DueLink
from brokenly.model.links import LinkKind
from brokenly.model.verdict import Status
from brokenly.pipeline.checking.checker import Checker
from brokenly.pipeline.checking.context import CheckContext
from brokenly.pipeline.checking.stages import checking
from brokenly.pipeline.run import Run
from brokenly.rules.affiliate.target import target_key
from brokenly.store.fixing import site_links
from brokenly.store.scanning import ledger, link_queue, results
from brokenly.store.tables.edits import BatchLink

RESULT = TypeAdapter(CheckResult)


async def check_replacements(run: Run, context: CheckContext, urls: Iterable[str]) -> dict[str, CheckResult]:
    """A programme is clicked once, and not at all if the site's own links have lately shown that it works."""
    working = await run.store(site_links.working_programmes, run.claim.db, run.site.id)
    keys = {url: target_key(url) for url in urls}
    due: dict[str, DueLink] = {}
    for url, key in keys.items():
        known = context.classifier.classify(url)
        vouched = bool(known and known.programme in working)
        # As an ordinary link it gets a verdict whatever it proves to be.
        due.setdefault(key, DueLink(len(due), url, LinkKind.OTHER, len(due), skip_network=vouched))
    found = {result.link.id: result for result in await _check(context, list(due.values()))}
    return {url: found[due[key].id] for url, key in keys.items()}


def not_seen_to_work(link: BatchLink) -> bool:
    """Whether the preview checked its replacement, and found it anything but healthy."""
    verdict = RESULT.validate_json(link.result).verdict if link.result else None
    return verdict is not None and verdict.status is not Status.HEALTHY


async def update_statuses(run: Run, context: CheckContext, checked: Sequence[BatchLink]) -> None:
    """Gives verdicts to the links that a step has put on the site. `checked` had theirs in the preview."""
    previewed = {
        target_key(link.url if link.is_cloak else link.new_url): RESULT.validate_json(link.result)
        for link in checked
        if link.new_url and link.result
    }
    await run.store(link_queue.make_all_due, run.claim)
    await run.store(ledger.reserve_checks, run.claim, True)
    kept, to_resolve = [], []
    for link in await run.store(ledger.paid_for, run.claim):
        result, known = previewed.get(target_key(link.url)), context.classifier.classify(link.url)
        if not result or result.deferred:
            continue
        if link.kind is LinkKind.AFFILIATE and (context.is_own(link.url) or not (known and known.affiliate)):
            to_resolve.append(replace(link, skip_network=result.reached_destination))
        else:
            kept.append(replace(result, link=link, kind=link.kind, was_resolved=False))
    if kept := kept + await _check(context, to_resolve):
        await run.store(results.save_results, run.claim, kept)
    async with checking(run, context) as checks:
        await checks.resume()
        await checks.resolve_hidden_links()
        await checks.check_what_is_due()


async def _check(context: CheckContext, links: Sequence[DueLink]) -> list[CheckResult]:
    found: list[CheckResult] = []

    async def record(result: CheckResult) -> None:
        found.append(result)

    async with asyncio.TaskGroup() as group:
        checker = Checker(group, context, record, {})
        checker.check(links)
        await checker.finished()
    return found
