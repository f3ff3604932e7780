"""Which targets wait for a look. Carry-over is no second queue: it is the order of `due_since`."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.findings import DueLink
from brokenly.model.jobs import Clicks, JobKind
from brokenly.model.links import LinkKind
from brokenly.model.verdict import PROBLEMS, AlertState, AuditWarning, ChangeKind, Status
from brokenly.rules.affiliate.redirectors import Guess, is_a_guess, worth_resolving
from brokenly.rules.urls.page_kinds import shop_of
from brokenly.rules.verdicts.urgency import urgency
from brokenly.store.database import in_chunks, run
from brokenly.store.scanning.claims import Claim
from brokenly.store.tables.columns import now, url_hash
from brokenly.store.tables.edits import BATCH_LINK
from brokenly.store.tables.jobs import TASK, Job
from brokenly.store.tables.links import LINK, LINKS_WITH_TARGETS, LOOKS, PLACEMENT
from brokenly.store.tables.sites import PAGE
from brokenly.store.tables.targets import CHANGE, CHANGES, TARGET, TARGETS

IS_TRACKED = (LINK.posts > 0) & (
    (LINK.kind == LinkKind.AFFILIATE) | (LINK.checkable & (LINK.kind != LinkKind.CANDIDATE))
)
_BROKE_AT = (
    sa.select(CHANGE.to_url)
    .where(CHANGE.target_id == TARGET.id, CHANGE.kind == ChangeKind.BROKE)
    .order_by(CHANGE.id.desc())
    .limit(1)
    .scalar_subquery()
)
_FAILS_BEFORE_THE_SHOP = sa.and_(
    TARGET.failing_since.is_not(None),
    ~TARGET.reached_destination,
    TARGET.conclusive_status.is_distinct_from(Status.OUT_OF_STOCK),  # a feed says so with no shop reached
)
_DUE = sa.select(
    *(LINK.id, LINK.url, LINK.kind, LINK.target_id, LINK.sponsored, LINK.checkable, TARGET.clicked_at),
    LINK.network.is_not(None).label("proven"),
    (TARGET.reason == "like_missing").label("was_like_missing"),
    ((TARGET.gtin != "") | (TARGET.sku != "") | (TARGET.mpn != "")).label("showed_product"),
    sa.case((TARGET.failing_since.is_not(None), _BROKE_AT)).label("broke_at"),
    (LINK.programme.is_not(None) & _FAILS_BEFORE_THE_SHOP).label("must_click"),
).select_from(LINKS_WITH_TARGETS)
_AT_STAKE = (LINK.views, LINK.posts, TARGET.conclusive_status, TARGET.conclusive_at, TARGET.broke_in_job)
# The last is chosen: one that earns, under the site's own ID, as it was most lately spelt.
_BEST_SPELLING_LAST = (
    LINK.kind == LinkKind.AFFILIATE,
    ~LINK.warnings.contains(AuditWarning.FOREIGN_TAG.value),
    LINK.id,
)


def scope_of(job: Job) -> list[Any]:
    """The links that are a job's business."""
    own = [LINK.site_id == job.site_id]
    if job.kind is JobKind.RECHECK:
        return [*own, LINK.url_hash == url_hash(job.url)]
    if job.kind is JobKind.RESCAN_POST:
        on_them = sa.select(PLACEMENT.link_id).where(
            PLACEMENT.page_id.in_(rescanned_post(job.site_id, job.id))
        )
        return [*own, LINK.id.in_(on_them)]
    if job.batch_id:
        due = BATCH_LINK.due_after_undo if job.kind is JobKind.UNDO_EDITS else BATCH_LINK.due_after_apply
        keys = sa.select(due).where(BATCH_LINK.batch_id == job.batch_id)
        edited = sa.select(TARGET.id).where(TARGET.site_id == job.site_id, TARGET.key_hash.in_(keys))
        return [*own, LINK.target_id.in_(edited.correlate(None))]
    return own


def rescanned_post(site_id: int, job_id: int) -> Any:
    """A query for the page that a rescan read first. Later ones only confirm a fix, and cost no checks."""
    later = sa.select(TASK.url).where(TASK.job_id == job_id).order_by(TASK.id).offset(1)
    return sa.select(PAGE.id).where(
        PAGE.site_id == site_id, PAGE.seen_job_id == job_id, PAGE.url.not_in(later)
    )


def has_link(*which: Any) -> Any:
    """Whether a target has such a link, and it is one that is checked."""
    return sa.exists().where(LINK.target_id == TARGET.id, IS_TRACKED, *which).correlate(TARGETS)


def spellings_to_check(session: Session, job: Job, target_ids: Sequence[int]) -> list[DueLink]:
    """One link for each target, in their order."""
    chosen: dict[int, DueLink] = {}
    query = _DUE.add_columns(*_AT_STAKE).where(*scope_of(job), IS_TRACKED).order_by(*_BEST_SPELLING_LAST)
    at = now()
    for ids in in_chunks(target_ids):
        for row in run(session, query.where(TARGET.id.in_(ids))).mappings():
            link = dict(row)
            views, posts, last, seen_at, broke_in_job = (link.pop(column.name) for column in _AT_STAKE)
            own = urgency(views, posts, last, at - (seen_at or at), bool(broke_in_job))
            others = chosen[row["target_id"]].urgency if row["target_id"] in chosen else 0
            chosen[row["target_id"]] = DueLink(**link, urgency=own + others)
    return [chosen[target_id] for target_id in target_ids if target_id in chosen]


def make_due(session: Session, claim: Claim, *which_links: Any) -> int:
    """Counts the targets that begin to wait. Those that were waiting already keep their place."""
    job = session.get_one(Job, claim.job_id)
    in_scope = scope_of(job) if job.kind.is_quick or not which_links else []
    theirs = TARGET.id.in_(sa.select(LINK.target_id).where(*which_links, *in_scope, IS_TRACKED))
    fresh = TARGETS.update().where(
        theirs, TARGET.due_since.is_(None), TARGET.job_id.is_distinct_from(claim.job_id)
    )
    if claim.attempt > 1:  # it may have stepped aside for a recheck, whose result is as good as its own
        fresh = fresh.where(TARGET.checked_at.is_(None) | (TARGET.checked_at < claim.started_at))
    return int(run(session, fresh.values(due_since=claim.started_at)).rowcount)


def make_all_due(claim: Claim) -> None:
    with claim.write() as session:
        job = session.get_one(Job, claim.job_id)
        if job.kind is not JobKind.CARRY_OVER:
            make_due(session, claim)
        mine = (TARGET.site_id == job.site_id, TARGET.due_since.is_not(None) | (TARGET.job_id == job.id))
        job.links_found = (
            session.scalar(sa.select(sa.func.count()).where(*mine, has_link(*scope_of(job)))) or 0
        )


def to_resolve(claim: Claim, just_resolved: Sequence[DueLink] | None = None) -> list[DueLink]:
    """Links that may hide an affiliate link: new ones, and those last found ordinary long ago.

    After a first round, only the other links of unknown redirectors that have paid off in it.
    """
    if just_resolved is not None and not any(map(is_a_guess, just_resolved)):
        return []
    with claim.db.read() as session:
        job = session.get_one(Job, claim.job_id)
        doubted = (LINK.kind == LinkKind.CANDIDATE) | (LINK.resolve_after < claim.started_at)
        query = _DUE.where(*scope_of(job), LINK.posts > 0, TARGET.charge_id.is_(None), doubted)
        due = {row["target_id"]: DueLink(**row) for row in run(session, query.order_by(LINK.id)).mappings()}
        unknown = (LINK.looks == LOOKS.index(LinkKind.CANDIDATE), ~LINK.on_own_site, LINK.posts > 0)
        rows = run(session, _DUE.where(LINK.site_id == job.site_id, *unknown).order_by(LINK.id)).mappings()
        guessed = {link.target_id: link for row in rows if is_a_guess(link := DueLink(**row))}
        may_guess = job.scan_options.clicks is not Clicks.NONE  # a right guess may count as a click
    for link in just_resolved or ():
        due.pop(link.target_id, None)
    guesses = [Guess(link, target_id in due) for target_id, link in guessed.items() if may_guess]
    if just_resolved is not None:
        return list(worth_resolving(guesses, tries=0))
    return [*(link for target_id, link in due.items() if target_id not in guessed), *worth_resolving(guesses)]


def unconfirmed(claim: Claim, except_reasons: Collection[str]) -> tuple[list[DueLink], datetime]:
    """The job's new failures, and when the last of them was seen."""
    query = sa.select(TARGET.id, TARGET.reached_destination, CHANGE.at).join_from(CHANGES, TARGETS)
    query = query.where(CHANGE.alert_state == AlertState.UNCONFIRMED, CHANGE.site_id == claim.site_id)
    query = query.where(CHANGE.job_id == claim.job_id, TARGET.reason.not_in(except_reasons))
    with claim.db.read() as session:
        rows = {row.id: row for row in run(session, query)}
        links = spellings_to_check(session, session.get_one(Job, claim.job_id), list(rows))
    again = [replace(link, skip_network=rows[link.target_id].reached_destination) for link in links]
    return again, max((row.at for row in rows.values()), default=now())


def answers(claim: Claim) -> set[tuple[str, str]]:
    """The domain and reason with which each of the job's checks ended."""
    query = sa.select(TARGET.final_url, TARGET.reason).where(TARGET.site_id == claim.site_id)
    with claim.db.read() as session:
        rows = run(session, query.where(TARGET.checked_job_id == claim.job_id))
        return {(shop_of(url), reason) for url, reason in rows if url}


def working_programmes(claim: Claim, since: datetime) -> set[str]:
    """Those through which a click has reached the shop since then."""
    query = sa.select(LINK.programme).distinct().select_from(LINKS_WITH_TARGETS)
    query = query.where(LINK.site_id == claim.site_id, LINK.programme.is_not(None))
    arrived = (TARGET.reached_destination, ~TARGET.trace_warnings.contains(AuditWarning.TAG_DROPPED.value))
    # A problem keeps `reached_destination` through a click that came to nothing.
    is_current = TARGET.failing_since.is_(None) | TARGET.status.in_(PROBLEMS)
    with claim.db.read() as session:
        return set(session.scalars(query.where(TARGET.clicked_at >= since, *arrived, is_current)))


def next_in_turn(claim: Claim) -> dict[str, datetime | None]:
    """For each programme, when its least recently followed link was followed."""
    never = sa.func.count() - sa.func.count(TARGET.clicked_at)
    query = sa.select(LINK.programme, never, sa.func.min(TARGET.clicked_at)).select_from(LINKS_WITH_TARGETS)
    query = query.where(LINK.site_id == claim.site_id, LINK.posts > 0, LINK.programme.is_not(None))
    with claim.db.read() as session:
        rows = run(session, query.group_by(LINK.programme))
        return {programme: None if unclicked else at for programme, unclicked, at in rows}
