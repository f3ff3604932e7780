"""A batch of edits as its owner reads it. Its state follows from its latest job."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import orjson
import sqlalchemy as sa
from pydantic import TypeAdapter
from sqlmodel import Session, col, select

from brokenly.model.errors import NotFound
from brokenly.model.fixing import BatchState, EditState, FixKind, FixRequest
from brokenly.model.jobs import JobKind, JobStatus
from brokenly.model.verdict import Status
from brokenly.rules.edits.values import Mention
from brokenly.store.database import Database, in_chunks, row_by_id, run
from brokenly.store.fixing.progress import unpacked
from brokenly.store.tables.columns import now
from brokenly.store.tables.edits import BATCH, BATCH_LINK, BATCH_PLACE, HELD_BACK, REFUSED, Batch
from brokenly.store.tables.jobs import Job

REQUEST = TypeAdapter(FixRequest)
PREVIEW_LASTS = timedelta(days=1)  # its checks grow stale
_STOPPED = "It was stopped before it had finished."
_LINK_SHOWN = [column for column in BATCH_LINK if column.name != "pages"]
_SHOWN = [column for column in BATCH_PLACE if column.name not in ("old_text", "new_text")]
_TO_PASTE = sa.case((BATCH_PLACE.handle.is_(None), BATCH_PLACE.new_text)).label("to_paste")


@dataclass(frozen=True, kw_only=True)
class BatchSummary:
    id: int
    kind: FixKind
    summary: str
    state: BatchState
    job_id: int
    error: str | None
    connected: bool
    made_by: str
    made_at: datetime
    applied_by: str | None
    applied_at: datetime | None
    undone_by: str | None
    undone_at: datetime | None
    counts: dict[EditState, int]  # of places

    @property
    def can_undo(self) -> bool:
        return not self.state.is_busy and any(state.is_written for state in self.counts)

    @property
    def undoing(self) -> str:
        """How its undo went, for a line that goes on to say when and by whom."""
        if EditState.NOT_UNDONE not in self.counts:
            return "Undone"
        return "Partly undone" if EditState.UNDONE in self.counts else "Undo failed"


@dataclass(frozen=True, slots=True, kw_only=True)
class LinkView:
    id: int
    url: str
    new_url: str | None
    unlink: bool
    sponsor: bool
    is_cloak: bool
    earns: bool
    note: str | None
    status: Status | None  # of the replacement, if it needed a check
    message: str | None
    reason: str | None  # why it is left
    can_insist: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class PlaceView:
    id: int
    kind: str
    title: str
    url: str | None
    edit_url: str | None
    state: EditState
    reason: str | None
    note: str | None
    mentions: list[Mention]
    to_paste: str | None  # all of its corrected text, where the owner must save that
    is_reachable: bool  # by the editor, when it was previewed


@dataclass(frozen=True, kw_only=True)
class BatchOutline(BatchSummary):
    """All but its links and places, of which there may be very many."""

    request: FixRequest
    notes: list[str]
    has_links: bool
    can_apply: bool  # a preview with something to write, if only by insisting; or something to try again
    is_whole: bool  # the latest step left nothing


@dataclass(frozen=True, kw_only=True)
class BatchView(BatchOutline):
    links: list[LinkView]
    places: list[PlaceView]


def get_batch(db: Database, site_id: int, batch_id: int) -> BatchView:
    with db.snapshot() as session:
        batch = outline(session, site_id, batch_id)
        links = link_views(session, batch)
        return BatchView(**vars(batch), links=links, places=place_views(session, batch, links))


def get_outline(db: Database, site_id: int, batch_id: int) -> BatchOutline:
    with db.snapshot() as session:
        return outline(session, site_id, batch_id)


def refused_links(db: Database, batch_id: int) -> set[int]:
    """Those that are left only because their replacement has a problem."""
    with db.read() as session:
        return set(session.scalars(sa.select(BATCH_LINK.id).where(BATCH_LINK.batch_id == batch_id, REFUSED)))


def outline(session: Session, site_id: int, batch_id: int) -> BatchOutline:
    batch = row_by_id(session, Batch, batch_id)
    if not batch or batch.site_id != site_id:
        raise NotFound(f"There is no batch {batch_id}.")
    [summary] = _summaries(session, [batch])
    return BatchOutline(
        **vars(summary),
        request=REQUEST.validate_python(batch.request),
        notes=batch.notes,
        has_links=_any(session, BATCH_LINK.batch_id == batch_id),
        can_apply=_can_apply(session, summary),
        is_whole=_is_whole(session, summary),
    )


def _can_apply(session: Session, batch: BatchSummary) -> bool:
    reachable = (BATCH_PLACE.batch_id == batch.id, BATCH_PLACE.handle.is_not(None))
    if batch.state is BatchState.PREVIEWED:
        return now() - batch.made_at < PREVIEW_LASTS and _any(session, *reachable)
    return batch.state is BatchState.APPLIED and _any(
        session, *reachable, BATCH_PLACE.state != EditState.FIXED
    )


def _is_whole(session: Session, batch: BatchSummary) -> bool:
    if batch.error:
        return False
    if batch.state is BatchState.UNDONE:
        return not batch.can_undo
    left_a_mention = sa.cast(BATCH_PLACE.mentions, sa.Text).contains(
        '"left":"'
    )  # within a text, " is escaped
    return not (
        any(state.is_left for state in batch.counts)
        or _any(session, BATCH_LINK.batch_id == batch.id, HELD_BACK.is_not(None))
        or _any(session, BATCH_PLACE.batch_id == batch.id, left_a_mention)
    )


def _any(session: Session, *where: Any) -> bool:
    return bool(session.scalar(sa.select(sa.exists().where(*where))))


def link_views(session: Session, batch: BatchSummary, *where: Any) -> list[LinkView]:
    query = sa.select(*_LINK_SHOWN, HELD_BACK.label("held_back"), REFUSED.label("refused"))
    query = query.where(BATCH_LINK.batch_id == batch.id, *where)
    rows = run(session, query.order_by(BATCH_LINK.id))
    return [_link_view(row, can_insist=not batch.applied_at) for row in rows]


def place_views(session: Session, batch: BatchSummary, links: list[LinkView], *where: Any) -> list[PlaceView]:
    """`links` holds at least those that the places mention."""
    held_back = {(link.url, link.is_cloak): link.reason for link in links}
    query = sa.select(*_SHOWN, _TO_PASTE).where(BATCH_PLACE.batch_id == batch.id, *where)
    return [_place_view(row, held_back, batch) for row in run(session, query.order_by(BATCH_PLACE.id))]


def applied_batches(
    db: Database, site_id: int, offset: int = 0, limit: int | None = None
) -> tuple[list[BatchSummary], int]:
    """The last to be applied comes first. Also gives how many there are."""
    where = (BATCH.site_id == site_id, BATCH.applied_at.is_not(None))
    query = select(Batch).where(*where).order_by(BATCH.applied_at.desc(), BATCH.id.desc())
    with db.read() as session:
        total = session.scalar(sa.select(sa.func.count()).where(*where)) or 0
        return _summaries(session, list(session.exec(query.offset(offset).limit(limit)))), total


def _summaries(session: Session, batches: list[Batch]) -> list[BatchSummary]:
    jobs: dict[int, Job] = {}
    counts: dict[int, dict[EditState, int]] = defaultdict(dict)
    each = (BATCH_PLACE.batch_id, BATCH_PLACE.state)
    for chunk in in_chunks(batches):
        theirs = select(Job).where(col(Job.id).in_([batch.job_id for batch in chunk]))
        jobs |= {job.id: job for job in session.exec(theirs)}
        tally = sa.select(*each, sa.func.count()).where(BATCH_PLACE.batch_id.in_([one.id for one in chunk]))
        for batch_id, state, places in run(session, tally.group_by(*each)):
            counts[batch_id][state] = places
    return [_summary(batch, jobs[batch.job_id], counts[batch.id]) for batch in batches]


def _summary(batch: Batch, job: Job, counts: dict[EditState, int]) -> BatchSummary:
    state = _state_after(job)
    if batch.applied_at and state is not BatchState.APPLYING and (unmade := counts.pop(EditState.PLANNED, 0)):
        counts[EditState.LEFT] = counts.get(EditState.LEFT, 0) + unmade
    return BatchSummary(
        **batch.model_dump(exclude={"site_id", "request", "notes"}),
        state=state,
        error=_STOPPED if job.status is JobStatus.CANCELLED else job.error,
        counts={state: counts[state] for state in EditState if state in counts},
    )


def _state_after(job: Job) -> BatchState:
    if job.kind is JobKind.APPLY_EDITS:
        return BatchState.APPLYING if job.status.is_active else BatchState.APPLIED
    if job.kind is JobKind.UNDO_EDITS:
        return BatchState.UNDOING if job.status.is_active else BatchState.UNDONE
    if job.status.is_active:
        return BatchState.PREVIEWING
    return BatchState.PREVIEWED if job.status is JobStatus.COMPLETED else BatchState.FAILED


def _link_view(link: Any, can_insist: bool) -> LinkView:
    verdict = orjson.loads(link.result)["verdict"] if link.result else None
    return LinkView(
        id=link.id,
        url=link.url,
        new_url=link.new_url,
        unlink=link.unlink,
        sponsor=link.sponsor,
        is_cloak=link.is_cloak,
        earns=link.earns,
        note=link.note,
        status=Status(verdict["status"]) if verdict else None,
        message=verdict["message"] if verdict else None,
        reason=link.held_back,
        can_insist=can_insist and link.refused,
    )


def _place_view(row: Any, held_back: dict[tuple[str, bool], str | None], batch: BatchSummary) -> PlaceView:
    mentions = [
        Mention(**one | {"left": one["left"] or held_back.get((one["url"], row.is_cloak))})
        for one in row.mentions
    ]
    state, reason = row.state, row.reason
    if state is EditState.PLANNED and batch.applied_at and batch.state is not BatchState.APPLYING:
        state, reason = EditState.LEFT, "The batch was stopped before it came to this."
    return PlaceView(
        id=row.id,
        kind=row.kind,
        title=row.title,
        url=row.url,
        edit_url=row.edit_url,
        state=state,
        reason=reason,
        note=row.note,
        mentions=mentions,
        to_paste=unpacked(row.to_paste) if row.to_paste else None,
        is_reachable=row.handle is not None,
    )
