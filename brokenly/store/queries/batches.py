"""A batch of edits as its owner reads it. Its state follows from its latest job."""

from collections import defaultdict
from dataclasses import dataclass, replace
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
from brokenly.store.tables.edits import BATCH, BATCH_PLACE, Batch, BatchLink
from brokenly.store.tables.jobs import Job

REQUEST = TypeAdapter(FixRequest)
PREVIEW_LASTS = timedelta(days=1)  # its checks grow stale
_STOPPED = "It was stopped before it had finished."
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
class BatchView(BatchSummary):
    request: FixRequest
    links: list[LinkView]
    places: list[PlaceView]
    notes: list[str]

    @property
    def can_apply(self) -> bool:
        """A preview with something to write, if only by insisting; or a batch with something to try again."""
        if self.state is BatchState.PREVIEWED:
            return any(place.is_reachable for place in self.places) and now() - self.made_at < PREVIEW_LASTS
        unsettled = (place for place in self.places if place.state is not EditState.FIXED)
        return self.state is BatchState.APPLIED and any(place.is_reachable for place in unsettled)

    @property
    def is_whole(self) -> bool:
        """Whether the latest step left nothing."""
        if self.error:
            return False
        if self.state is BatchState.UNDONE:
            return not self.can_undo
        some_left = (place.state.is_left or any(m.left for m in place.mentions) for place in self.places)
        return not any(link.reason for link in self.links) and not any(some_left)


def get_batch(db: Database, site_id: int, batch_id: int) -> BatchView:
    with db.snapshot() as session:
        batch = row_by_id(session, Batch, batch_id)
        if not batch or batch.site_id != site_id:
            raise NotFound(f"There is no batch {batch_id}.")
        [summary] = _summaries(session, [batch])
        links = session.exec(
            select(BatchLink).where(BatchLink.batch_id == batch_id).order_by(col(BatchLink.id))
        )
        views = [_link_view(link, can_insist=not batch.applied_at) for link in links]
        held_back = {(link.url, link.is_cloak): link.reason for link in views}
        rows = run(
            session,
            sa.select(*_SHOWN, _TO_PASTE).where(BATCH_PLACE.batch_id == batch_id).order_by(BATCH_PLACE.id),
        )
        places = [_place_view(row, held_back, summary) for row in rows]
        request = REQUEST.validate_python(batch.request)
        return BatchView(**vars(summary), request=request, links=views, places=places, notes=batch.notes)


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


def _link_view(link: BatchLink, can_insist: bool) -> LinkView:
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
        can_insist=can_insist and bool(link.refusal and not link.reason),
    )


def _place_view(row: Any, held_back: dict[tuple[str, bool], str | None], batch: BatchSummary) -> PlaceView:
    mentions = [Mention(**mention) for mention in row.mentions]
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
        mentions=[replace(one, left=one.left or held_back.get((one.url, row.is_cloak))) for one in mentions],
        to_paste=unpacked(row.to_paste) if row.to_paste else None,
        is_reachable=row.handle is not None,
    )
