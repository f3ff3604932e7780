"""Runs a job in this process, with live progress, and prints its report."""

import asyncio
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import chain

import typer

from brokenly.cli.options import Format
from brokenly.cli.session import Session, run_async, write_bytes, write_text
from brokenly.model.errors import Conflict, ScanFailed
from brokenly.model.jobs import JobStatus
from brokenly.pipeline.batches import repeating
from brokenly.pipeline.job import run_job
from brokenly.pipeline.run import Workshop
from brokenly.report.as_csv import links_csv
from brokenly.report.as_json import report_json
from brokenly.report.site_report import ORDINARY, SiteReport
from brokenly.store import jobs
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.sites import Site

INTERRUPTED = 130


def run_and_report(session: Session, site: Site, job: Job, output: Format) -> None:
    job = run_here(session, site, job)
    report = SiteReport.of(session.db, site, job)
    print_report(report, output)
    if job.status is JobStatus.CANCELLED:
        print("brokenly: Stopped early. What was learnt has been kept.", file=sys.stderr)
        raise typer.Exit(INTERRUPTED)
    raise typer.Exit(int(report.has_problems))


def run_here(session: Session, site: Site, job: Job) -> Job:
    run_async(_run(session, site, job))
    job = jobs.get_job(session.db, job.account_id, job.id)
    if job.error:
        raise ScanFailed(job.error)
    if job.status.is_active:
        raise Conflict(f"Another process is running {site.domain}'s jobs. This one is job {job.id}.")
    return job


def print_report(report: SiteReport, output: Format) -> None:
    if output is Format.JSON:
        write_bytes(report_json(report))
    elif output is Format.CSV:
        others = report.links(ORDINARY) if report.other_counts else ()
        write_bytes(links_csv(chain(report.links(), others)))
    else:
        from brokenly.report.as_text import report_text

        write_text(report_text(report))


async def _run(session: Session, site: Site, job: Job) -> None:
    work = asyncio.create_task(run_job(Workshop(session.db, session.settings), job.id))

    def stop() -> None:
        if not work.cancelling():
            work.cancel()

    for interruption in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(interruption, stop)
    async with _progress(session, site, job):
        await asyncio.wait([work])
    if work.cancelled():
        with suppress(Conflict):  # it had just ended
            jobs.cancel_job(session.db, job.id)
    else:
        work.result()


@asynccontextmanager
async def _progress(session: Session, site: Site, job: Job) -> AsyncIterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(f"Finding the pages of {site.domain}")) as status:

        async def refresh() -> None:
            now = await asyncio.to_thread(jobs.get_job, session.db, job.account_id, job.id)
            if now.total_tasks:
                pages = f"{now.finished_tasks:,} of {now.total_tasks:,} pages crawled"
                links = f"{max(now.links_found, now.links_admitted):,} links found"
                status.update(Text(f"{site.domain}: {pages}, {links}, {now.links_checked:,} checked"))

        async with repeating(refresh, 0.25):
            yield
