"""The changes and failed scans that wait to be told, and marking them told exactly once."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from brokenly.model.jobs import JobKind, JobStatus
from brokenly.model.links import LinkKind
from brokenly.model.verdict import AlertState, ChangeKind, Status
from brokenly.store.database import Database, in_chunks, run
from brokenly.store.notifications.subscribers import lock_alert_settings
from brokenly.store.notifications.told import known_to, note_told
from brokenly.store.queries.link_lists import is_muted
from brokenly.store.queries.problems import Listing, Problems, link_ids, one_by_one
from brokenly.store.scanning.link_totals import current
from brokenly.store.sites import lock_site
from brokenly.store.tables.columns import now
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.links import LINK
from brokenly.store.tables.mail import AlertSettings, Message, Recipient
from brokenly.store.tables.sites import Site
from brokenly.store.tables.targets import CHANGE, CHANGES, TARGET

SHOWN = 20
STALE_AFTER = timedelta(days=7)  # an older failed scan is no longer news


@dataclass(frozen=True, slots=True)
class News:
    broke: Listing
    ordinary: Listing  # links that broke and earn nothing anyway
    recovered: Listing
    moved: Listing
    moved_from: dict[int, str | None]  # by target
    problems: frozenset[int]  # the targets that count as told by it

    def __bool__(self) -> bool:
        return any(part.total for part in (self.broke, self.ordinary, self.recovered, self.moved))


class _ToldAlready(Exception):
    """Rolls the transaction back."""


def has_running_job(site_id: Any) -> Any:
    job = aliased(Job)
    return sa.exists().where(col(job.site_id) == site_id, col(job.status) == JobStatus.RUNNING)


def sites_with_changes(db: Database, site_id: int | None) -> list[Site]:
    """A paused site's changes wait until it is resumed."""
    waiting = sa.select(CHANGE.site_id).where(CHANGE.alert_state == AlertState.READY)
    query = select(Site).where(col(Site.id).in_(waiting), ~col(Site.paused), ~has_running_job(Site.id))
    with db.read() as session:
        return list(session.exec(query if site_id is None else query.where(Site.id == site_id)))


def ready_changes(db: Database, site_id: int) -> list[int]:
    query = sa.select(CHANGE.id).where(CHANGE.alert_state == AlertState.READY, CHANGE.site_id == site_id)
    with db.read() as session:
        return list(session.scalars(query.order_by(CHANGE.id)))


def held_links(db: Database, site_id: int) -> int:
    """How many links have a break that no alert has carried yet."""
    untold = sa.select(CHANGE.target_id).where(CHANGE.site_id == site_id, CHANGE.kind == ChangeKind.BROKE)
    untold = untold.where(CHANGE.alert_state.in_((AlertState.UNCONFIRMED, AlertState.READY)))
    with db.read() as session:
        return len(link_ids(session, *current(site_id), ~is_muted(), TARGET.id.in_(untold)))


def news(db: Database, wanted: AlertSettings, last_change: int, recipient: Recipient | None) -> News:
    """What still holds of the ready changes up to that one, and is new to the recipient or the hooks."""
    site_id = wanted.site_id
    news_from: datetime | None = recipient.news_from if recipient else wanted.news_from
    ready = (CHANGE.alert_state == AlertState.READY, CHANGE.site_id == site_id, CHANGE.id <= last_change)
    told: set[int] = set()

    def changed(kind: ChangeKind) -> Any:
        return sa.select(CHANGE.target_id).where(*ready, CHANGE.kind == kind)

    def broken(kind: LinkKind) -> Listing:
        problems = Problems(session, site_id, kind, ~is_muted(), TARGET.id.not_in(unconfirmed))
        # What has been through here before is no news either, though it may have gone to others.
        known = (problems.links.keys() - fresh) | heard
        told.update(problems.links.keys() - known)
        return problems.listing(problems.split(known)[0], SHOWN)

    def working(asked_for: bool, kind: ChangeKind) -> Listing:
        where = (
            *current(site_id),
            ~is_muted(),
            LINK.status == Status.HEALTHY,
            TARGET.id.in_(changed(kind)),
        )
        return one_by_one(session, link_ids(session, *where) if asked_for else [], SHOWN)

    unconfirmed = sa.select(CHANGE.target_id)
    unconfirmed = unconfirmed.where(CHANGE.alert_state == AlertState.UNCONFIRMED, CHANGE.site_id == site_id)
    with db.read() as session:
        fresh = set(session.scalars(changed(ChangeKind.BROKE)))
        heard = known_to(session, site_id, news_from, recipient.id if recipient else None)
        moves = changed(ChangeKind.MOVED).add_columns(CHANGE.from_url).order_by(CHANGE.id.desc())
        return News(
            broke=broken(LinkKind.AFFILIATE),
            ordinary=broken(LinkKind.OTHER),
            recovered=working(wanted.on_recovery, ChangeKind.RECOVERED),
            moved=working(wanted.on_move, ChangeKind.MOVED),
            moved_from=dict(run(session, moves).all()),
            problems=frozenset(told),
        )


def tell_changes(
    db: Database,
    site_id: int,
    change_ids: list[int],
    messages: list[Message],
    told: dict[int, frozenset[int]],
) -> None:
    """`told` has the problems in each recipient's message.

    Does nothing if another process has told any of the changes, or a job has begun since they were read.
    """
    done = CHANGES.update().where(CHANGE.alert_state == AlertState.READY).values(alert_state=AlertState.DONE)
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
            for recipient_id in _queue(session, site_id, messages) & told.keys():
                note_told(db, session, recipient_id, told[recipient_id])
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
    query = query.where(~sa.exists().where(col(Site.id) == Job.site_id, col(Site.paused)))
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


def _queue(session: Session, site_id: int, messages: list[Message]) -> set[int]:
    """Gives the recipients who still want alerts."""
    listening = set(
        session.exec(select(Recipient.id).where(Recipient.site_id == site_id, col(Recipient.alerts)))
    )
    session.add_all(message for message in messages if message.recipient_id in {None, *listening})
    return listening
