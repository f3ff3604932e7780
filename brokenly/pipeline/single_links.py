"""Checks links that are on no site, through the same checker, storing nothing."""

import asyncio
from collections.abc import Sequence

from brokenly.model.findings import CheckResult, DueLink
from brokenly.model.links import LinkKind
from brokenly.model.options import ScanOptions
from brokenly.model.verdict import Verdict
from brokenly.net.fetch import Fetcher
from brokenly.net.guard import Guard
from brokenly.pipeline.check import Checker, Surroundings
from brokenly.rules.affiliate import Classifier
from brokenly.settings import Settings


async def check_links(
    links: Sequence[str], options: ScanOptions, guard: Guard, settings: Settings
) -> list[tuple[CheckResult, Verdict]]:
    """In the order given. A link that is repeated is checked once."""
    ids = {url: place for place, url in enumerate(links)}
    results: dict[int, tuple[CheckResult, Verdict]] = {}

    async def record(result: CheckResult) -> None:
        assert result.verdict
        results[result.link_id] = result, result.verdict

    async with (
        Fetcher(options, guard, retry_wait=settings.retry_wait) as fetcher,
        asyncio.TaskGroup() as group,
    ):
        checker = Checker(group, Surroundings(fetcher, Classifier(options.patterns), options), record, {})
        checker.check(DueLink(place, url, LinkKind.AFFILIATE) for url, place in ids.items())
        await checker.finished()
    return [results[ids[url]] for url in links]
