"""Runs a job in this process, with live progress, and prints its report."""

import sys
from contextlib import suppress

import typer

from brokenly.cli.options import ReportFormat
from brokenly.cli.printing import print_report
from brokenly.cli.progress import progress
from brokenly.cli.session import Session, run_async
from brokenly.model.errors import Conflict, ScanFailed
from brokenly.model.jobs import JobKind, JobStatus
from brokenly.pipeline.job import run_job
from brokenly.report.site_report import SiteReport
from brokenly.service.actions.subscribers import is_heard
from brokenly.service.notifications import alerts, outbox
from brokenly.service.workers.context import open_context
from brokenly.service.workers.signals import until_signal
from brokenly.store.notifications.subscribers import has_subscribers
from brokenly.store.scanning import jobs
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.sites import Site

INTERRUPTED = 130


def run_and_report(session: Session, site: Site, job: Job, output: ReportFormat) -> None:
    job = run_here(session, site, job)
    report = SiteReport.of(session.db, site, job)
    print_report(report, output)
    exit_if_stopped(job)
    raise typer.Exit(int(report.has_problems))


def run_quick(session: Session, site: Site, wanted: Job) -> Job:
    """Returns only if the job did all that was asked, so that no old verdict passes for a new one."""
    job = run_here(session, site, jobs.take_job(session.db, wanted))
    exit_if_stopped(job)
    if job.kind is JobKind.RECHECK:
        is_done, otherwise = job.links_checked > 0, "The link was not checked."
    else:
        is_done = job.completed_tasks > 0 and not job.carried_over
        otherwise = f"The {site.kind.words.post} was not read."
    if not is_done:
        raise ScanFailed(" ".join(notice["message"] for notice in job.notices) or otherwise)
    return job


def run_here(session: Session, site: Site, job: Job) -> Job:
    run_async(_run(session, site, job))
    job = jobs.get_job(session.db, job.account_id, job.id)
    if job.error:
        raise ScanFailed(job.error)
    if job.status.is_active:
        raise Conflict(f"Another process is running {site.name}'s jobs. This one is job {job.id}.")
    return job


def exit_if_stopped(job: Job) -> None:
    if job.status is JobStatus.CANCELLED:
        print("brokenly: Stopped early. What was learnt has been kept.", file=sys.stderr)
        raise typer.Exit(INTERRUPTED)


async def _run(session: Session, site: Site, job: Job) -> None:
    db, settings = session.db, session.settings
    async with progress(db, site, job):
        interrupted = await until_signal(run_job(open_context(db, settings), job.id))
    if interrupted:
        with suppress(Conflict):  # it had just ended
            jobs.cancel_job(db, job.id)
    else:
        # A shell often lacks the service's mail server, and must not use up an alert that it cannot write.
        if is_heard(db, settings, site.id) or not has_subscribers(db, site.id):
            alerts.queue_alerts(db, settings, site.id)
        await outbox.deliver(db, settings)
