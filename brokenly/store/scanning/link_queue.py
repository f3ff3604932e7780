"""Which links wait for a look. Carry-over is no second queue: it is the order of `due_since`."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.findings import DueLink
from brokenly.model.jobs import JobKind
from brokenly.model.links import LinkKind
from brokenly.model.verdict import PROBLEMS
from brokenly.store.database import run
from brokenly.store.scanning.claims import Claim
from brokenly.store.tables.columns import now, table_of, url_hash
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.links import LINK, LINKS, PLACEMENT, AlertState, Change
from brokenly.store.tables.sites import PAGE

IS_TRACKED = (LINK.posts > 0) & (
    (LINK.kind == LinkKind.AFFILIATE) | (LINK.checkable & (LINK.kind != LinkKind.CANDIDATE))
)
DUE_COLUMNS = (
    LINK.id,
    LINK.url,
    LINK.kind,
    LINK.sponsored,
    LINK.network.is_not(None),
    LINK.checkable,
    LINK.clicked_at,
)


def as_due(row: Any) -> DueLink:
    return DueLink(*row)


def scope_of(job: Job) -> list[Any]:
    """The links that are a job's business."""
    own = [LINK.site_id == job.site_id]
    if job.kind is JobKind.RECHECK:
        return [*own, LINK.url_hash == url_hash(job.url)]
    if job.kind is JobKind.RESCAN_POST:
        post = sa.select(PAGE.id).where(PAGE.site_id == job.site_id, PAGE.seen_job_id == job.id)
        return [*own, LINK.id.in_(sa.select(PLACEMENT.link_id).where(PLACEMENT.page_id.in_(post)))]
    return own


def make_due(session: Session, claim: Claim, *which: Any) -> int:
    """Counts the links that begin to wait. Those that were waiting already keep their place."""
    fresh = (LINK.due_since.is_(None), LINK.job_id.is_distinct_from(claim.job_id), IS_TRACKED)
    return int(run(session, LINKS.update().where(*which, *fresh).values(due_since=claim.started_at)).rowcount)


def make_all_due(claim: Claim) -> None:
    with claim.write() as session:
        job = session.get_one(Job, claim.job_id)
        if job.kind is not JobKind.CARRY_OVER:
            make_due(session, claim, *scope_of(job))
        mine = LINK.due_since.is_not(None) | (LINK.job_id == job.id)
        job.links_found = (
            session.scalar(sa.select(sa.func.count()).where(*scope_of(job), IS_TRACKED, mine)) or 0
        )


def to_resolve(claim: Claim) -> list[DueLink]:
    """Links that may hide an affiliate link: new ones, and those last found ordinary long ago."""
    with claim.db.read() as session:
        job = session.get_one(Job, claim.job_id)
        doubted = (LINK.kind == LinkKind.CANDIDATE) | (LINK.resolve_after < claim.started_at)
        query = sa.select(*DUE_COLUMNS).where(
            *scope_of(job), LINK.posts > 0, LINK.charge_id.is_(None), doubted
        )
        return [as_due(row) for row in run(session, query.order_by(LINK.id))]


def unconfirmed(claim: Claim) -> tuple[list[DueLink], datetime]:
    """The job's new failures, and when the last of them was seen."""
    changes = table_of(Change)
    waiting = (changes.c.telling == AlertState.UNCONFIRMED, changes.c.site_id == claim.site_id)
    query = sa.select(*DUE_COLUMNS, LINK.reached_destination, changes.c.at).select_from(changes.join(LINKS))
    with claim.db.read() as session:
        rows = run(session, query.where(*waiting, changes.c.job_id == claim.job_id)).all()
    return [as_due(row[:-1]) for row in rows], max((row.at for row in rows), default=now())


def stopped_at_network(claim: Claim) -> set[int]:
    """Links with a problem that lay before the shop, which only a click can show to be mended."""
    failing = (LINK.programme.is_not(None), LINK.conclusive_status.in_(PROBLEMS), ~LINK.reached_destination)
    with claim.db.read() as session:
        return set(run(session, sa.select(LINK.id).where(LINK.site_id == claim.site_id, *failing)).scalars())


def next_in_turn(claim: Claim) -> dict[str, datetime | None]:
    """For each programme, when its least recently followed link was followed."""
    never = sa.func.count() - sa.func.count(LINK.clicked_at)
    query = sa.select(LINK.programme, never, sa.func.min(LINK.clicked_at)).group_by(LINK.programme)
    query = query.where(LINK.site_id == claim.site_id, LINK.posts > 0, LINK.programme.is_not(None))
    with claim.db.read() as session:
        return {programme: None if unclicked else at for programme, unclicked, at in run(session, query)}
