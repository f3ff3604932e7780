"""Creating, finding and ending jobs."""

from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlmodel import Session, col, func, select

from brokenly.model.errors import Conflict, NotFound
from brokenly.model.jobs import ACTIVE, JobKind, JobStatus
from brokenly.model.notices import Notice, NoticeCode
from brokenly.model.verdict import AlertState
from brokenly.rules.calendar import next_scan
from brokenly.store.database import Database, row_by_id, run
from brokenly.store.scanning import ledger, link_totals, retirement
from brokenly.store.scanning.claims import Claim, Superseded, is_held, lock_job, this_runner, unfinished_jobs
from brokenly.store.sites import lock_site, refuse_server_files
from brokenly.store.tables.columns import now, table_of
from brokenly.store.tables.jobs import JOB, TASK, TASKS, Job
from brokenly.store.tables.sites import Site, Snapshot
from brokenly.store.tables.targets import CHANGE, CHECK, CHECKS

CHECKS_KEPT = timedelta(days=30)
SCANS_WITH_TASKS = 10
RETRY_AFTER = timedelta(hours=2)
LONGEST_RETRY_WAIT = timedelta(hours=12)
_PACE = {"concurrency", "per_host", "host_delay", "connections", "timeout"}
_IN_TURN = (col(Job.status) != JobStatus.RUNNING, col(Job.id))


def create_job(db: Database, job: Job) -> tuple[Job, bool]:
    """The job, or the site's unfinished one that does the same; and whether it is new."""
    with db.write() as session:
        return create_job_in(session, job)


def create_job_in(session: Session, job: Job, by_operator: bool = False) -> tuple[Job, bool]:
    """Every job starts here, so this is what keeps the web and the API from the server's files."""
    site = lock_site(session, job.site_id)
    if not by_operator and job.kind not in (JobKind.RECHECK, JobKind.CARRY_OVER):
        refuse_server_files(site)
    for other in unfinished_jobs(session, job.site_id):
        if _overlaps(other, job):
            return other, False
        if (job.kind, other.kind) == (JobKind.SCAN, JobKind.CARRY_OVER) and not other.attempt:
            session.delete(other)  # the scan checks its links first, and would check them again
    session.add(job)
    session.flush()
    return job, True


def take_job(db: Database, wanted: Job) -> Job:
    """Stores a job that the command line will run at once, or finds the same one left unfinished."""
    with db.write() as session:
        return take_job_in(session, wanted)


def take_job_in(session: Session, wanted: Job) -> Job:
    site = lock_site(session, wanted.site_id)
    unfinished = unfinished_jobs(session, site.id)
    if held := next(filter(is_held, unfinished), None):
        doing = "edited" if held.batch_id else "scanned"
        raise Conflict(f"{site.domain} is being {doing} already (job {held.id}). Try again when it ends.")
    for other in unfinished:
        if not _asks_the_same(other, wanted):
            _make_way(session, site, other, wanted)
    job, _ = create_job_in(session, wanted, by_operator=True)
    if job.status is JobStatus.CREATED:
        job.runner, job.heartbeat_at = this_runner(), now()  # so that no service picks it up first
    return job


def is_full_scan(job: Job, site: Site) -> bool:
    """Whether it does what the site's scheduled scan would, at whatever pace."""
    chosen, usual = (options.model_dump(exclude=_PACE) for options in (job.scan_options, site.scan_options))
    return (job.kind, job.url, chosen) == (JobKind.SCAN, site.url, usual)


def advance_schedule(site: Site, at: datetime) -> None:
    if site.interval and site.next_scan_at and site.next_scan_at <= at:
        site.next_scan_at = next_scan(site.scheduled_from, site.interval, at)


def get_job(db: Database, account_id: int, job_id: int) -> Job:
    with db.read() as session:
        job = row_by_id(session, Job, job_id)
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
    """Each site's next job, where no live process holds one of them."""
    jobs = table_of(Job).c
    # Asked every second, so it reads only the columns that are needed to hand a job out.
    query = sa.select(jobs.id, jobs.site_id, jobs.kind, jobs.runner, jobs.heartbeat_at)
    by_site: dict[int, list[Job]] = {}
    with db.read() as session:
        for job in run(session, query.where(jobs.status.in_(ACTIVE)).order_by(*_IN_TURN)):
            by_site.setdefault(job.site_id, []).append(job)
    return [in_turn[0] for in_turn in by_site.values() if not any(map(is_held, in_turn))]


def cancel_job(db: Database, job_id: int) -> Job:
    with db.write() as session:
        if not (job := lock_job(session, job_id)):
            raise NotFound(f"There is no job {job_id}.")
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


def _overlaps(a: Job, b: Job) -> bool:
    return a.kind is b.kind and ((a.url, a.batch_id) == (b.url, b.batch_id) or not a.kind.is_quick)


def _asks_the_same(a: Job, b: Job) -> bool:
    asked = ("kind", "url", "options", "allow_private", "confirm_gone", "batch_id")
    return all(getattr(a, name) == getattr(b, name) for name in asked)


def _make_way(session: Session, site: Site, other: Job, wanted: Job) -> None:
    """A scan replaces a scan, and a recheck the same recheck. Any other job goes on afterwards."""
    if _overlaps(other, wanted):
        if site.next_scan_at and is_full_scan(other, site):
            site.next_scan_at = now()  # still owed, unless the new one turns out to be full too
        _end(session, other, JobStatus.CANCELLED)
    elif other.status is JobStatus.RUNNING:
        _wind_up(session, site, other)
        other.status, other.runner = JobStatus.CREATED, None


def _end(session: Session, job: Job, status: JobStatus) -> None:
    site = session.get_one(Site, job.site_id)
    counts_before = site.counts
    if job.status is JobStatus.RUNNING:
        _wind_up(session, site, job)
    job.status, job.finished_at, job.runner = status, now(), None
    if status is JobStatus.COMPLETED:
        if not job.kind.is_quick or (site.last_scan_at and site.counts != counts_before):
            session.add(Snapshot(site_id=site.id, counts=site.counts))
        if job.kind is JobKind.SCAN:
            site.last_scan_at = job.finished_at
        if is_full_scan(job, site):
            advance_schedule(site, job.finished_at)
    elif job.kind is JobKind.CARRY_OVER:
        site.awaits_quota = False  # or the next tick would start it again
    if site.next_scan_at and _wants_another_try(session, job):
        site.next_scan_at = min(site.next_scan_at, now() + _retry_wait(site))


def _wants_another_try(session: Session, job: Job) -> bool:
    """A scan that failed, or a job whose alerts wait for one to confirm them."""
    if job.status is JobStatus.FAILED:
        return job.kind is JobKind.SCAN
    held = sa.exists().where(CHANGE.site_id == job.site_id, CHANGE.alert_state == AlertState.UNCONFIRMED)
    doubted = any(notice.code is NoticeCode.MASS_FAILURE for notice in job.noticed)
    return doubted and bool(session.scalar(sa.select(held.where(CHANGE.job_id == job.id))))


def _retry_wait(site: Site) -> timedelta:
    """A site that has stayed down long past its turn is asked less often."""
    usual = timedelta(hours=site.interval.hours if site.interval else 0)
    overdue = now() - (site.last_scan_at or site.created_at) - usual
    return min(max(RETRY_AFTER, overdue), LONGEST_RETRY_WAIT)


def _wind_up(session: Session, site: Site, job: Job) -> None:
    """Gives back what a running job has not used, and brings the site's totals up to date."""
    job.links_admitted -= ledger.release(session, site.id)
    if job.finished_tasks and not job.crawled:
        link_totals.recount(session, site.id)
    retirement.retire(session, site.id, job.id)
    site.counts = link_totals.status_counts(session, site.id)


def _prune(session: Session, site_id: int) -> None:
    run(session, CHECKS.delete().where(CHECK.site_id == site_id, CHECK.at < now() - CHECKS_KEPT))
    scans = sa.select(JOB.id).where(JOB.site_id == site_id, JOB.kind == JobKind.SCAN)
    if oldest_kept := session.scalar(scans.order_by(JOB.id.desc()).offset(SCANS_WITH_TASKS - 1).limit(1)):
        older = sa.select(JOB.id).where(JOB.site_id == site_id, JOB.id < oldest_kept)
        run(session, TASKS.delete().where(TASK.job_id.in_(older)))
