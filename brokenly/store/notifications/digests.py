"""What a digest has to say, and whose digest is due."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session, col, select

from brokenly.model.jobs import JobKind, JobStatus
from brokenly.model.links import LinkKind
from brokenly.model.verdict import PROBLEMS, UNVERIFIED, AuditWarning, ChangeKind, Status
from brokenly.rules.calendar import next_digest
from brokenly.store.database import Database, run
from brokenly.store.notifications.alerts import has_running_job
from brokenly.store.queries.link_lists import is_muted
from brokenly.store.queries.problems import BY_IMPACT, FAILING, Listing, as_problems, listing, one_by_one
from brokenly.store.scanning.link_totals import current, status_counts
from brokenly.store.sites import lock_site
from brokenly.store.tables.columns import now
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.links import LINK, PLACEMENT, Change
from brokenly.store.tables.mail import Message, Recipient
from brokenly.store.tables.sites import PAGE, Site

PROBLEMS_SHOWN = 15
OTHERS_SHOWN = 5
# A running job may yet withdraw a failure, so a digest waits for it, though not for ever.
LONGEST_WAIT_FOR_A_JOB = timedelta(hours=6)


class UnmarkedPost(NamedTuple):
    url: str
    title: str
    links: int


@dataclass(frozen=True, slots=True)
class Findings:
    """Muted and retired links are in none of the lists."""

    counts: dict[str, int]
    new: Listing
    still_open: Listing
    fixed: Listing
    unverified: Listing
    failing_when_last_seen: int  # of the unverified
    ordinary: Listing
    warnings: dict[AuditWarning, Listing]
    unmarked_posts: list[UnmarkedPost]
    unmarked_total: int
    last_scan: Job | None  # that completed or failed
    carried_over: int


def findings(db: Database, site_id: int, since: datetime) -> Findings:
    heard = [*current(site_id), ~is_muted()]
    recovered = sa.select(col(Change.link_id)).where(
        col(Change.site_id) == site_id, col(Change.at) > since, col(Change.kind) == ChangeKind.RECOVERED
    )
    with db.read() as session:
        problems = as_problems(session, site_id, _failing(session, heard))
        ordinary = _failing(session, [*current(site_id, LinkKind.OTHER), ~is_muted()])
        fixed = _ids(session, *heard, LINK.status == Status.HEALTHY, LINK.id.in_(recovered))
        unverified = _ids(session, *heard, LINK.status.in_(UNVERIFIED))
        doubtful = _ids(session, *heard, LINK.status.in_(UNVERIFIED), LINK.conclusive_status.in_(PROBLEMS))
        warned = _by_warning(session, heard)
        unmarked = _unmarked_posts(session, heard) if warned.pop(AuditWarning.MISSING_SPONSORED, None) else []
        last_round = _latest(session, site_id, [JobKind.SCAN, JobKind.CARRY_OVER], [JobStatus.COMPLETED])
        return Findings(
            counts=status_counts(session, site_id),
            new=listing(session, [p for p in problems if p.since and p.since > since], PROBLEMS_SHOWN),
            still_open=listing(
                session, [p for p in problems if not p.since or p.since <= since], PROBLEMS_SHOWN
            ),
            fixed=one_by_one(session, fixed, OTHERS_SHOWN),
            unverified=one_by_one(session, list(dict.fromkeys(doubtful + unverified)), OTHERS_SHOWN),
            failing_when_last_seen=len(doubtful),
            ordinary=listing(session, as_problems(session, site_id, ordinary), OTHERS_SHOWN),
            warnings={warning: one_by_one(session, ids, OTHERS_SHOWN) for warning, ids in warned.items()},
            unmarked_posts=unmarked[:OTHERS_SHOWN],
            unmarked_total=len(unmarked),
            last_scan=_latest(session, site_id, [JobKind.SCAN], [JobStatus.COMPLETED, JobStatus.FAILED]),
            carried_over=last_round.carried_over if last_round else 0,
        )


def due_recipients(db: Database, limit: int) -> list[tuple[Recipient, Site]]:
    at, due_at = now(), col(Recipient.next_digest_at)
    settled = ~has_running_job(Recipient.site_id) | (due_at <= at - LONGEST_WAIT_FOR_A_JOB)
    query = select(Recipient, Site).join(Site).where(due_at <= at, settled).order_by(due_at).limit(limit)
    with db.read() as session:
        return [(recipient, site) for recipient, site in session.exec(query)]


def close_slot(db: Database, recipient: Recipient, at: datetime, message: Message | None) -> None:
    """Moves on to the next slot and queues the digest, unless another process has done so first."""
    values = {"next_digest_at": next_digest(at, recipient.digest, recipient.time_zone)}
    if message:
        values["last_digest_at"] = at
    unchanged = (col(Recipient.id) == recipient.id, col(Recipient.next_digest_at) == recipient.next_digest_at)
    with db.write() as session:
        lock_site(session, recipient.site_id)
        if run(session, sa.update(Recipient).where(*unchanged).values(values)).rowcount and message:
            session.add(message)


def queue_unscheduled(db: Database, recipient: Recipient, at: datetime, message: Message) -> None:
    mark = sa.update(Recipient).where(col(Recipient.id) == recipient.id).values(last_digest_at=at)
    with db.write() as session:
        lock_site(session, recipient.site_id)
        if run(session, mark).rowcount:
            session.add(message)


def _failing(session: Session, where: list[Any]) -> Any:
    return run(
        session, sa.select(*FAILING).where(*where, LINK.status.in_(PROBLEMS)).order_by(*BY_IMPACT)
    ).all()


def _ids(session: Session, *where: Any) -> list[int]:
    return list(run(session, sa.select(LINK.id).where(*where).order_by(*BY_IMPACT)).scalars())


def _by_warning(session: Session, heard: list[Any]) -> dict[AuditWarning, list[int]]:
    found: dict[str, list[int]] = {warning: [] for warning in AuditWarning}
    query = sa.select(LINK.id, LINK.warnings).where(*heard, LINK.warnings != "").order_by(*BY_IMPACT)
    for link_id, codes in run(session, query).all():
        for code in codes.split():
            found[code].append(link_id)
    return {AuditWarning(code): ids for code, ids in found.items() if ids}


def _unmarked_posts(session: Session, heard: list[Any]) -> list[UnmarkedPost]:
    links = sa.func.count(PLACEMENT.link_id.distinct())
    query = sa.select(PAGE.url, PAGE.title, links).where(
        PLACEMENT.link_id == LINK.id, PLACEMENT.page_id == PAGE.id, *heard, ~PLACEMENT.disclosed
    )
    rows = run(session, query.group_by(PAGE.id).order_by(PAGE.views.desc(), links.desc(), PAGE.id))
    return [UnmarkedPost(*row) for row in rows]


def _latest(session: Session, site_id: int, kinds: list[JobKind], statuses: list[JobStatus]) -> Job | None:
    query = select(Job).where(Job.site_id == site_id, col(Job.kind).in_(kinds), col(Job.status).in_(statuses))
    return session.exec(query.order_by(col(Job.id).desc()).limit(1)).first()
