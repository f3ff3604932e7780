"""What a crawl must know before it reads a post. Each of its requests waits for the one before."""

import asyncio
from typing import NamedTuple

from brokenly.model.jobs import JobKind
from brokenly.model.site_kinds import SiteKind
from brokenly.pipeline.run import Run
from brokenly.pipeline.sources.website.expand import CrawlPlan, expand
from brokenly.pipeline.sources.website.missing_pages import MissingPage, probe_missing
from brokenly.pipeline.sources.website.origin import resolve_origin


class Survey(NamedTuple):
    plan: CrawlPlan
    missing: MissingPage | None


def needs_survey(run: Run) -> bool:
    is_read = run.job.crawled or run.job.believed  # by an earlier attempt
    return run.site.kind is SiteKind.WEBSITE and run.job.kind is JobKind.SCAN and not is_read


async def survey(run: Run) -> Survey:
    start, robots = await resolve_origin(run)
    async with asyncio.TaskGroup() as group:
        planned = group.create_task(expand(run, start, robots))
        probed = group.create_task(probe_missing(run, start))
    return Survey(planned.result(), probed.result())
