"""Creating, finding and ending jobs."""

from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta

import sqlalchemy as sa
from sqlmodel import Session, col, func, select

from brokenly.model.errors import Conflict, NotFound
from brokenly.model.jobs import ACTIVE, JobKind, JobStatus, Notice
from brokenly.store import ledger, link_totals
from brokenly.store.claims import Claim, Superseded, is_held, this_runner
from brokenly.store.database import Database, run
from brokenly.store.sites import lock_site
from brokenly.store.tables.columns import MAX_ID, now, table_of
from brokenly.store.tables.jobs import Job, Task
from brokenly.store.tables.links import Check
from brokenly.store.tables.sites import Snapshot

CHECKS_KEPT = timedelta(days=30)
SCANS_WITH_TASKS = 10
_IN_TURN = (col(Job.status) != JobStatus.RUNNING, col(Job.id))


def create_job(db: Database, job: Job) -> tuple[Job, bool]:
    """The job, or the site's unfinished one that does the same; and whether it is new."""
    with db.write() as session:
        return create_job_in(session, job)


def create_job_in(session: Session, job: Job) -> tuple[Job, bool]:
    lock_site(session, job.site_id)
    same = select(Job).where(Job.site_id == job.site_id, col(Job.status).in_(ACTIVE), Job.kind == job.kind)
    if job.kind.is_quick:
        same = same.where(Job.url == job.url)
    if waiting := session.exec(same).first():
        return waiting, False
    session.add(job)
    session.flush()
    return job, True


def reserved(job: Job) -> Job:
    """Marks a new job as this process's own, so that no service picks it up first."""
    job.runner, job.heartbeat_at = this_runner(), now()
    return job


def get_job(db: Database, account_id: int, job_id: int) -> Job:
    with db.read() as session:
        job = session.get(Job, job_id) if 0 < job_id <= MAX_ID else None
    if not job or job.account_id != account_id:
        raise NotFound(f"There is no job {job_id}.")
    return job


def list_jobs(
    db: Database,
    account_id: int,
    status: JobStatus | None = None,
    site_id: int | None = None,
    offset: int = 0,
    limit: int | None = None,
) -> tuple[list[Job], int]:
    """A page of jobs, newest first, and how many there are."""
    where = [Job.account_id == account_id]
    where += [Job.status == status] if status else []
    where += [Job.site_id == site_id] if site_id is not None else []
    with db.read() as session:
        page = select(Job).where(*where).order_by(col(Job.id).desc()).offset(offset).limit(limit)
        return list(session.exec(page)), session.exec(select(func.count(col(Job.id))).where(*where)).one()


def last_scan(db: Database, site_id: int, ended: bool = False) -> Job | None:
    query = select(Job).where(Job.site_id == site_id, Job.kind == JobKind.SCAN).order_by(col(Job.id).desc())
    if ended:
        query = query.where(col(Job.status).not_in(ACTIVE))
    with db.read() as session:
        return session.exec(query.limit(1)).first()


def active_jobs(db: Database, account_id: int | None = None, site_id: int | None = None) -> list[Job]:
    """Running jobs first, then the oldest."""
    query = select(Job).where(col(Job.status).in_(ACTIVE))
    query = query if account_id is None else query.where(Job.account_id == account_id)
    query = query if site_id is None else query.where(Job.site_id == site_id)
    with db.read() as session:
        return list(session.exec(query.order_by(*_IN_TURN)))


def runnable_jobs(db: Database) -> list[Job]:
    """Each site's next job, where no live process holds it."""
    jobs = table_of(Job).c
    # Asked every second, so it reads only the columns that are needed to hand a job out.
    query = sa.select(jobs.id, jobs.site_id, jobs.kind, jobs.runner, jobs.heartbeat_at)
    first: dict[int, Job] = {}
    with db.read() as session:
        for job in run(session, query.where(jobs.status.in_(ACTIVE)).order_by(*_IN_TURN)):
            first.setdefault(job.site_id, job)
    return [job for job in first.values() if not is_held(job)]


def cancel_job(db: Database, job_id: int) -> Job:
    with db.write() as session:
        job = session.get_one(Job, job_id, with_for_update={"key_share": True})
        if not job.status.is_active:
            raise Conflict(f"Job {job_id} has already ended: it is {job.status}.")
        _end(session, job, JobStatus.CANCELLED)
        return job


def keep_notices(claim: Claim, notices: list[Notice]) -> None:
    claim.record(notices=[asdict(notice) for notice in notices])


def finish_job(claim: Claim, notices: list[Notice], error: str | None = None) -> None:
    with suppress(Superseded), claim.write() as session:
        job = session.get_one(Job, claim.job_id)
        job.error, job.notices = error, [asdict(notice) for notice in notices]
        _end(session, job, JobStatus.FAILED if error else JobStatus.COMPLETED)
        _prune(session, job.site_id)


def _end(session: Session, job: Job, status: JobStatus) -> None:
    was_running = job.status is JobStatus.RUNNING
    job.status, job.finished_at, job.runner = status, now(), None
    site = lock_site(session, job.site_id)
    if status is not JobStatus.COMPLETED and job.kind is JobKind.CARRY_OVER:
        site.awaits_quota = False  # or the next tick would start it again
    if not was_running:
        return
    job.links_admitted -= ledger.give_back(session, ledger.unchecked_links(session, site.id))
    if job.finished_tasks and not job.crawled:
        link_totals.recount(session, site.id)
    site.counts = link_totals.status_counts(session, site.id)
    if status is JobStatus.COMPLETED and not job.kind.is_quick:
        session.add(Snapshot(site_id=site.id, counts=site.counts))
        if job.kind is JobKind.SCAN:
            site.last_scan_at = job.finished_at


def _prune(session: Session, site_id: int) -> None:
    checks, tasks, jobs = table_of(Check), table_of(Task), table_of(Job)
    run(session, checks.delete().where(checks.c.site_id == site_id, checks.c.at < now() - CHECKS_KEPT))
    scans = sa.select(jobs.c.id).where(jobs.c.site_id == site_id, jobs.c.kind == JobKind.SCAN)
    oldest_kept = session.scalar(scans.order_by(jobs.c.id.desc()).offset(SCANS_WITH_TASKS - 1).limit(1))
    if oldest_kept:
        older = sa.select(jobs.c.id).where(jobs.c.site_id == site_id, jobs.c.id < oldest_kept)
        run(session, tasks.delete().where(tasks.c.job_id.in_(older)))
