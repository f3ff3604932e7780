"""What a digest has to say, and whose digest is due."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session, col, select

from brokenly.model.jobs import JobKind, JobStatus
from brokenly.model.links import LinkKind
from brokenly.model.verdict import PROBLEMS, UNVERIFIED, AuditWarning
from brokenly.rules.calendar import next_digest
from brokenly.store.database import Database, run
from brokenly.store.notifications.alerts import has_running_job
from brokenly.store.notifications.told import known_to, note_told
from brokenly.store.queries import link_lists, overview
from brokenly.store.queries.fixes import is_fixed
from brokenly.store.queries.link_lists import LinkFilter, is_muted
from brokenly.store.queries.places import PlaceLinks, places_matching
from brokenly.store.queries.problems import BY_IMPACT, Listing, Problems, link_ids, one_by_one
from brokenly.store.scanning import ledger
from brokenly.store.scanning.link_totals import current, status_counts
from brokenly.store.sites import lock_site
from brokenly.store.tables.columns import now
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.links import LINK
from brokenly.store.tables.mail import Message, Recipient
from brokenly.store.tables.sites import Site
from brokenly.store.tables.targets import TARGET

_ENDED = (JobStatus.COMPLETED, JobStatus.FAILED)
PROBLEMS_SHOWN = 15
OTHERS_SHOWN = 5
# A running job may yet withdraw a failure, so a digest waits for it, though not for ever.
LONGEST_WAIT_FOR_A_JOB = timedelta(hours=6)


class Digest(NamedTuple):
    message: Message
    problems: frozenset[int]


@dataclass(frozen=True, slots=True)
class Findings:
    """Muted links are in none of the lists."""

    counts: dict[str, int]
    muted_problems: int
    new: Listing
    still_open: Listing
    problems: frozenset[int]  # the targets that count as told by it
    fixed: Listing
    unverified: Listing
    failing_when_last_seen: int  # of the unverified
    ordinary: Listing
    warnings: dict[AuditWarning, Listing]
    unmarked_posts: list[PlaceLinks]
    unmarked_total: int
    last_scan: Job | None  # that completed or failed
    coverage_gap: str | None
    carried_over: int


def findings(db: Database, site_id: int, since: datetime, recipient: Recipient | None = None) -> Findings:
    """Fixes are those after `since`. So are new problems, unless it is for a recipient."""
    heard, is_problem = [*current(site_id), ~is_muted()], LINK.status.in_(PROBLEMS)
    scans = select(Job).where(Job.site_id == site_id, Job.kind == JobKind.SCAN).order_by(col(Job.id).desc())
    unmarked = LinkFilter(warnings=(AuditWarning.MISSING_SPONSORED,), muted=False)
    # Before the session: threads that hold a connection and wait for another can stall the pool.
    muted, carried_over = link_lists.muted_problems(db, site_id), ledger.carried_over(db, site_id)
    coverage_gap = overview.coverage_gaps(db, [site_id]).get(site_id)
    with db.read() as session:
        problems = Problems(session, site_id, LinkKind.AFFILIATE, ~is_muted(), is_problem)
        ordinary = Problems(session, site_id, LinkKind.OTHER, ~is_muted(), is_problem)
        whose = (recipient.news_from, recipient.id) if recipient else (since, None)
        new, still_open = problems.split(known_to(session, site_id, *whose))
        unverified = link_ids(session, *heard, LINK.status.in_(UNVERIFIED))
        doubtful = link_ids(session, *heard, LINK.status.in_(UNVERIFIED), TARGET.failing_since.is_not(None))
        warned = _by_warning(session, heard)
        warned.pop(AuditWarning.MISSING_SPONSORED, None)
        unmarked_posts, unmarked_total = places_matching(session, site_id, unmarked, 0, OTHERS_SHOWN)
        return Findings(
            counts=status_counts(session, site_id),
            muted_problems=muted,
            new=problems.listing(new, PROBLEMS_SHOWN),
            still_open=problems.listing(still_open, PROBLEMS_SHOWN),
            problems=frozenset({*problems.links, *ordinary.links}),
            fixed=one_by_one(
                session, link_ids(session, *is_fixed(site_id, since), ~is_muted()), OTHERS_SHOWN
            ),
            unverified=one_by_one(session, list(dict.fromkeys(doubtful + unverified)), OTHERS_SHOWN),
            failing_when_last_seen=len(doubtful),
            ordinary=ordinary.listing(ordinary.groups, OTHERS_SHOWN),
            warnings={warning: one_by_one(session, ids, OTHERS_SHOWN) for warning, ids in warned.items()},
            unmarked_posts=unmarked_posts,
            unmarked_total=unmarked_total,
            last_scan=session.exec(scans.where(col(Job.status).in_(_ENDED)).limit(1)).first(),
            coverage_gap=coverage_gap,
            carried_over=carried_over,
        )


def due_recipients(db: Database, limit: int) -> list[tuple[Recipient, Site]]:
    at, due_at = now(), col(Recipient.next_digest_at)
    settled = ~has_running_job(Recipient.site_id) | (due_at <= at - LONGEST_WAIT_FOR_A_JOB)
    query = select(Recipient, Site).join(Site).where(due_at <= at, settled).order_by(due_at).limit(limit)
    with db.read() as session:
        return [(recipient, site) for recipient, site in session.exec(query)]


def close_slot(db: Database, recipient: Recipient, at: datetime, digest: Digest | None) -> None:
    """Moves on to the next slot and queues the digest, unless another process has done so first."""
    unchanged = (col(Recipient.id) == recipient.id, col(Recipient.next_digest_at) == recipient.next_digest_at)
    following = next_digest(at, recipient.digest, recipient.time_zone)
    with db.write() as session:
        lock_site(session, recipient.site_id)
        moved_on = run(session, sa.update(Recipient).where(*unchanged).values(next_digest_at=following))
        if moved_on.rowcount and digest:
            _queue(db, session, recipient, at, digest)


def queue_unscheduled(db: Database, recipient: Recipient, at: datetime, digest: Digest) -> None:
    with db.write() as session:
        lock_site(session, recipient.site_id)
        _queue(db, session, recipient, at, digest)


def _queue(db: Database, session: Session, recipient: Recipient, at: datetime, digest: Digest) -> None:
    mark = sa.update(Recipient).where(col(Recipient.id) == recipient.id).values(last_digest_at=at)
    if run(session, mark).rowcount:
        session.add(digest.message)
        note_told(db, session, recipient.id, digest.problems)


def _by_warning(session: Session, heard: list[Any]) -> dict[AuditWarning, list[int]]:
    found: dict[str, list[int]] = {warning: [] for warning in AuditWarning}
    query = sa.select(LINK.id, LINK.warnings).where(*heard, LINK.warnings != "")
    for link_id, codes in run(session, query.order_by(*BY_IMPACT)).all():
        for code in codes.split():
            found[code].append(link_id)
    return {AuditWarning(code): ids for code, ids in found.items() if ids}
