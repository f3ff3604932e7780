"""The changes and failed scans that wait to be told, and marking them told exactly once."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from brokenly.model.jobs import ACTIVE, JobKind, JobStatus
from brokenly.model.links import LinkKind
from brokenly.model.notices import NoticeCode
from brokenly.model.verdict import PROBLEMS, ChangeKind, Status
from brokenly.store.database import Database, in_chunks, run
from brokenly.store.notifications.subscribers import lock_alert_settings
from brokenly.store.queries.link_lists import is_muted
from brokenly.store.queries.problems import BY_IMPACT, FAILING, Listing, as_problems, listing, one_by_one
from brokenly.store.scanning.link_totals import current
from brokenly.store.sites import lock_site
from brokenly.store.tables.columns import now
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.links import CHANGE, CHANGES, LINK, AlertState
from brokenly.store.tables.mail import AlertSettings, Message, Recipient
from brokenly.store.tables.sites import Site

SHOWN = 20
STALE_AFTER = timedelta(days=7)  # an older failed scan is no longer news


@dataclass(frozen=True, slots=True)
class News:
    broke: Listing
    ordinary: Listing  # links that broke and earn nothing anyway
    recovered: Listing
    moved: Listing
    moved_from: dict[int, str | None]

    def __bool__(self) -> bool:
        return any(part.total for part in (self.broke, self.ordinary, self.recovered, self.moved))


class _ToldAlready(Exception):
    """Rolls the transaction back."""


def has_running_job(site_id: Any) -> Any:
    job = aliased(Job)
    return sa.exists().where(col(job.site_id) == site_id, col(job.status) == JobStatus.RUNNING)


def sites_with_changes(db: Database, site_id: int | None) -> list[Site]:
    waiting = sa.select(CHANGE.site_id).where(CHANGE.telling == AlertState.READY)
    query = select(Site).where(col(Site.id).in_(waiting), ~has_running_job(Site.id))
    with db.read() as session:
        sites = session.exec(query if site_id is None else query.where(Site.id == site_id)).all()
        return [site for site in sites if not _is_held(session, site.id)]


def ready_changes(db: Database, site_id: int) -> list[int]:
    query = sa.select(CHANGE.id).where(CHANGE.telling == AlertState.READY, CHANGE.site_id == site_id)
    with db.read() as session:
        return list(session.scalars(query.order_by(CHANGE.id)))


def news(db: Database, wanted: AlertSettings, last_change: int) -> News:
    """What still holds of the ready changes, up to that one."""
    site_id = wanted.site_id
    ready = (CHANGE.telling == AlertState.READY, CHANGE.site_id == site_id, CHANGE.id <= last_change)

    def changed(kind: ChangeKind) -> Any:
        return LINK.id.in_(sa.select(CHANGE.link_id).where(*ready, CHANGE.kind == kind))

    def broken(kind: LinkKind) -> Listing:
        where = (*current(site_id, kind), ~is_muted(), LINK.conclusive_status.in_(PROBLEMS))
        query = sa.select(*FAILING).where(*where, changed(ChangeKind.BROKE)).order_by(*BY_IMPACT)
        return listing(session, as_problems(session, site_id, run(session, query).all()), SHOWN)

    def working(asked_for: bool, *where: Any) -> Listing:
        query = sa.select(LINK.id).where(
            *current(site_id), ~is_muted(), LINK.status == Status.HEALTHY, *where
        )
        ids = list(session.scalars(query.order_by(*BY_IMPACT))) if asked_for else []
        return one_by_one(session, ids, SHOWN)

    with db.read() as session:
        # Nobody heard of a failure that came and went between two alerts, so its end is no news either.
        recovered = working(wanted.on_recovery, changed(ChangeKind.RECOVERED), ~changed(ChangeKind.BROKE))
        moved = working(wanted.on_move, changed(ChangeKind.MOVED))
        shown = CHANGE.link_id.in_([item.links[0].link.id for item in moved.items])
        moves = sa.select(CHANGE.link_id, CHANGE.from_url).where(
            *ready, shown, CHANGE.kind == ChangeKind.MOVED
        )
        moved_from = dict(run(session, moves.order_by(CHANGE.id.desc())).all())
        return News(broken(LinkKind.AFFILIATE), broken(LinkKind.OTHER), recovered, moved, moved_from)


def tell_changes(db: Database, site_id: int, change_ids: list[int], messages: list[Message]) -> None:
    """Does nothing if another process has told any of them, or a job has begun since they were read."""
    done = CHANGES.update().where(CHANGE.telling == AlertState.READY).values(telling=AlertState.DONE)
    try:
        with db.write() as session:
            lock_site(session, site_id)
            if session.scalar(sa.select(has_running_job(site_id))):
                return
            marked = sum(
                run(session, done.where(CHANGE.id.in_(ids))).rowcount for ids in in_chunks(change_ids)
            )
            if marked != len(change_ids):
                raise _ToldAlready
            _queue(session, site_id, messages)
    except _ToldAlready:
        pass


def sites_with_failed_scans(db: Database, site_id: int | None) -> list[tuple[Site, int]]:
    """Each with its latest failed scan, if that has not been weighed yet."""
    seen = select(AlertSettings.failed_scan_seen).where(AlertSettings.site_id == Job.site_id)
    failed = (
        Job.status == JobStatus.FAILED,
        Job.kind == JobKind.SCAN,
        col(Job.finished_at) > now() - STALE_AFTER,
    )
    query = select(Job.site_id, sa.func.max(Job.id)).where(*failed)
    query = query.where(col(Job.id) > sa.func.coalesce(seen.scalar_subquery(), 0))
    query = query if site_id is None else query.where(Job.site_id == site_id)
    with db.read() as session:
        latest = session.exec(query.group_by(col(Job.site_id))).all()
        return [(site, job_id) for its_id, job_id in latest if (site := session.get(Site, its_id))]


def failed_in_a_row(db: Database, site_id: int) -> list[Job]:
    """The scans that have failed since the last that completed, oldest first."""
    scans = (Job.site_id == site_id, Job.kind == JobKind.SCAN)
    with db.read() as session:
        completed = session.scalar(
            select(sa.func.max(Job.id)).where(*scans, Job.status == JobStatus.COMPLETED)
        )
        query = select(Job).where(*scans, Job.status == JobStatus.FAILED, Job.id > (completed or 0))
        return list(session.exec(query.order_by(col(Job.id))))


def tell_failed_scan(db: Database, read: AlertSettings, job_id: int, messages: list[Message]) -> None:
    """Does nothing if another process has weighed a failure since the settings were `read`."""
    with db.write() as session:
        settings = lock_alert_settings(session, read.site_id)
        if settings.failed_scan_seen == read.failed_scan_seen < job_id:
            settings.failed_scan_seen = job_id
            _queue(session, read.site_id, messages)


def _is_held(session: Session, site_id: int) -> bool:
    ended = select(Job.notices).where(Job.site_id == site_id, col(Job.status).not_in(ACTIVE))
    latest = ended.order_by(col(Job.finished_at).desc().nulls_last(), col(Job.id).desc()).limit(1)
    return any(notice["code"] == NoticeCode.MASS_FAILURE for notice in session.scalar(latest) or [])


def _queue(session: Session, site_id: int, messages: list[Message]) -> None:
    still_wanted = select(Recipient.id).where(Recipient.site_id == site_id, col(Recipient.alerts))
    listening = {None, *session.exec(still_wanted)}
    session.add_all(message for message in messages if message.recipient_id in listening)
