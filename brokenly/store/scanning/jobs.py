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
from brokenly.rules.turns import Unfinished, may_interrupt
from brokenly.settings import WORKER_TIMEOUT
from brokenly.store.database import Database, owned_row, run
from brokenly.store.scanning import ledger, link_totals, retirement
from brokenly.store.scanning.claims import Claim, Superseded, is_held, lock_job, this_runner, unfinished_jobs
from brokenly.store.sites import lock_site, refuse_server_files
from brokenly.store.tables.columns import now
from brokenly.store.tables.jobs import JOB, TASK, TASKS, Job
from brokenly.store.tables.sites import Site, Snapshot
from brokenly.store.tables.targets import CHANGE, CHECK, CHECKS

CHECKS_KEPT = timedelta(days=30)
SCANS_WITH_TASKS = 10
RETRY_AFTER = timedelta(hours=2)
LONGEST_RETRY_WAIT = timedelta(hours=12)
_LEASE = timedelta(seconds=WORKER_TIMEOUT)
_PACE = {"concurrency", "per_host", "host_delay", "connections", "timeout"}
_IN_TURN = (col(Job.status) != JobStatus.RUNNING, col(Job.id))


def create_job(db: Database, job: Job) -> tuple[Job, bool]:
    """The job, or the site's unfinished one that does the same; and whether it is new."""
    with db.write() as session:
        return create_job_in(session, job)


def create_job_in(session: Session, job: Job, by_operator: bool = False) -> tuple[Job, bool]:
    """Every job starts here, so this is what keeps the web and the API from the server's files."""
    site = lock_site(session, job.site_id)
    if not by_operator and job.kind not in (JobKind.RECHECK, JobKind.CARRY_OVER, JobKind.SUGGEST):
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
        raise Conflict(f"{site.name} is being {doing} already (job {held.id}). Try again when it ends.")
    for other in unfinished:
        if not _asks_the_same(other, wanted):
            _make_way(session, site, other, wanted)
    job, _ = create_job_in(session, wanted, by_operator=True)
    if job.status is JobStatus.CREATED:
        job.runner, job.held_until = this_runner(), now() + _LEASE  # so that no service picks it up first
    return job


def claim_job(db: Database, job_id: int, lease: timedelta = _LEASE) -> Claim | None:
    """None if the job is over, a live process holds its site, or another job must be finished first."""
    with db.write() as session:
        job = lock_job(session, job_id)
        if not job or not job.status.is_active:
            return None
        reserved_here = job.status is JobStatus.CREATED and job.runner == this_runner()
        if is_held(job) and not reserved_here:
            return None
        others = [other for other in unfinished_jobs(session, job.site_id) if other is not job]
        begun = [_contending(other) for other in others if other.status is JobStatus.RUNNING]
        if any(map(is_held, others)) or not all(may_interrupt(_contending(job), other) for other in begun):
            return None
        for other in others:
            _set_aside(session, other)
        session.flush()  # a site has one running job
        job.takeovers += job.status is JobStatus.RUNNING and job.runner is not None
        job.status, job.runner, job.held_until = JobStatus.RUNNING, this_runner(), now() + lease
        job.attempt += 1
        job.started_at = job.started_at or now()
        return Claim(db, job.id, job.attempt, job.site_id, job.account_id, job.started_at, lease)


def is_full_scan(job: Job, site: Site) -> bool:
    """Whether it does what the site's scheduled scan would, at whatever pace."""
    chosen, usual = (options.model_dump(exclude=_PACE) for options in (job.scan_options, site.scan_options))
    return (job.kind, job.url, chosen) == (JobKind.SCAN, site.url, usual)


def advance_schedule(site: Site, at: datetime) -> None:
    if site.interval and site.next_scan_at and site.next_scan_at <= at:
        site.next_scan_at = next_scan(site.scheduled_from, site.interval, at)


def get_job(db: Database, account_id: int, job_id: int) -> Job:
    with db.read() as session:
        return owned_row(session, Job, job_id, "job", account_id=account_id)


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


def last_scan(db: Database, site_id: int, ended: bool = False, believed: bool = False) -> Job | None:
    query = select(Job).where(Job.site_id == site_id, Job.kind == JobKind.SCAN).order_by(col(Job.id).desc())
    if ended:
        query = query.where(col(Job.status).not_in(ACTIVE))
    if believed:
        query = query.where(col(Job.believed))
    with db.read() as session:
        return session.exec(query.limit(1)).first()


def active_jobs(db: Database, account_id: int | None = None, site_id: int | None = None) -> list[Job]:
    """Running jobs first, then the oldest."""
    query = select(Job).where(col(Job.status).in_(ACTIVE))
    query = query if account_id is None else query.where(Job.account_id == account_id)
    query = query if site_id is None else query.where(Job.site_id == site_id)
    with db.read() as session:
        return list(session.exec(query.order_by(*_IN_TURN)))


def contending_jobs(db: Database) -> list[Unfinished]:
    # Asked every second, so it reads only the columns that are needed to hand a job out.
    query = sa.select(
        *(JOB.id, JOB.account_id, JOB.site_id, JOB.kind, JOB.attempt, JOB.crawled),
        *(JOB.runner, JOB.held_until, JOB.created_at),
    )
    with db.read() as session:
        return [_contending(job) for job in run(session, query.where(JOB.status.in_(ACTIVE)))]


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


def _contending(job: Job) -> Unfinished:
    return Unfinished(
        id=job.id,
        account_id=job.account_id,
        site_id=job.site_id,
        kind=job.kind,
        started=job.attempt > 0,
        crawled=job.crawled,
        held=is_held(job),
        waiting_since=job.held_until or job.created_at,
    )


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
    else:
        _set_aside(session, other)


def _set_aside(session: Session, job: Job) -> None:
    if job.status is JobStatus.RUNNING:
        _wind_up(session, session.get_one(Site, job.site_id), job)
        job.status, job.runner = JobStatus.CREATED, None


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
