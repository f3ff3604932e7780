"""What a terminal shows while a job runs: problems as they come, and how far it has got."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from brokenly.model.site_kinds import Words
from brokenly.pipeline.concurrency.repeating import repeating
from brokenly.report.wording import inert, printable, time_left
from brokenly.store.database import Database
from brokenly.store.queries.breaks import breaks_in
from brokenly.store.scanning import jobs
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.sites import Site


@asynccontextmanager
async def progress(db: Database, site: Site, job: Job) -> AsyncIterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.text import Text

    console, shown = Console(stderr=True), 0
    doing = "Working on the links" if job.batch_id else f"Finding the {site.kind.words.pages}"
    with console.status(Text(f"{doing} of {site.name}")) as status:

        async def refresh() -> None:
            nonlocal shown
            now = await asyncio.to_thread(jobs.get_job, db, job.account_id, job.id)
            if now.total_tasks:
                status.update(Text(f"{site.name}: {_figures(now, site.kind.words)}"))
            if job.kind.is_quick:  # its report follows at once
                return
            for found in await asyncio.to_thread(breaks_in, db, now, shown):
                shown, what = found.id, printable(inert(found.product or found.url))
                line = Text.assemble((found.status.label, "red"), f"  {what}")
                console.print(line, no_wrap=True, overflow="ellipsis")

        async with repeating(refresh, 0.25):
            yield


def _figures(job: Job, words: Words) -> str:
    figures = [
        f"{job.finished_tasks:,} of {job.total_tasks:,} {words.pages} {words.crawled}",
        f"{max(job.links_found, job.links_admitted):,} links found",
        f"{job.links_checked:,} checked",
    ]
    left = time_left(job.seconds_left, job.is_crawling)
    return ", ".join([*figures, f"{left} left"] if left else figures)
