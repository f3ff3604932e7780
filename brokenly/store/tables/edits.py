"""Batches of edits: who asked for what, and the text that each place held before."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from brokenly.model.fixing import EditState, FixKind
from brokenly.store.tables.columns import (
    BIG,
    NEVER_REUSE_IDS,
    Stored,
    choice,
    json,
    key,
    owner,
    stamp,
    table_for,
    table_of,
    text,
)


class Batch(Stored, table=True):
    __tablename__ = "edit_batch"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: int = key()
    site_id: int = owner("site")
    job_id: int = 0  # its latest, from which its state follows
    kind: FixKind = choice(FixKind)
    summary: str = text()
    request: dict[str, Any] = json(dict)
    connected: bool = False  # when it was previewed
    notes: list[str] = json(list)

    made_by: str = text()
    made_at: datetime = stamp()
    applied_by: str | None = text(default=None)
    applied_at: datetime | None = None
    undone_by: str | None = text(default=None)
    undone_at: datetime | None = None


@dataclass(slots=True, kw_only=True)
class BatchLink:
    id: int = 0
    batch_id: int
    url: str
    new_url: str | None = None
    unlink: bool = False
    sponsor: bool = False
    is_cloak: bool = False  # so its target changes, and no post does
    earns: bool = True  # False: an affiliate link gives way to one that does not pay the site
    note: str | None = None
    reason: str | None = None  # why it cannot be changed
    refusal: str | None = None  # why it should not be, unless the owner insists
    insisted: bool = False
    result: bytes | None = None  # the check of its replacement, as JSON
    pages: list[str] = field(default_factory=list)  # those that showed it before
    # The keys of the targets whose verdicts are out of date after each step.
    due_after_apply: int | None = None
    due_after_undo: int | None = None

    @property
    def held_back(self) -> str | None:
        return self.reason or (None if self.insisted else self.refusal)


@dataclass(slots=True, kw_only=True)
class BatchPlace:
    id: int = 0
    batch_id: int
    handle: str | None = None  # the editor's. None: the preview left it, for good
    kind: str
    title: str
    url: str | None = None
    edit_url: str | None = None
    is_cloak: bool = False
    state: EditState
    reason: str | None = None
    note: str | None = None
    mentions: list[dict[str, Any]] = field(default_factory=list)
    shown_on: list[str] = field(default_factory=list)  # a few public pages by which to confirm it
    previewed: str = ""  # a digest of the text that the preview read

    # Deflated, which also keeps what a text column would alter.
    old_text: bytes | None = None
    new_text: bytes | None = None  # as it was sent, and then as it was saved
    restored: str = ""  # a digest of the text that an undo is about to write
    was_default: bool = False  # it was the theme's own, until the edit made a copy


def _part_of_batch(name: str, row: type) -> sa.Table:
    batch_id = sa.Column(
        "batch_id", sa.Integer, sa.ForeignKey("edit_batch.id", ondelete="CASCADE"), nullable=False
    )
    return table_for(name, row, sa.Column("id", BIG, primary_key=True), batch_id)


BATCHES = table_of(Batch)
BATCH_LINKS, BATCH_PLACES = _part_of_batch("edit_link", BatchLink), _part_of_batch("edit_place", BatchPlace)
BATCH, BATCH_LINK, BATCH_PLACE = BATCHES.c, BATCH_LINKS.c, BATCH_PLACES.c
sa.Index(None, BATCH_LINK.batch_id)
sa.Index(None, BATCH_PLACE.batch_id, BATCH_PLACE.state)
HELD_BACK = sa.func.coalesce(BATCH_LINK.reason, sa.case((~BATCH_LINK.insisted, BATCH_LINK.refusal)))
REFUSED = BATCH_LINK.refusal.is_not(None) & BATCH_LINK.reason.is_(None) & ~BATCH_LINK.insisted
