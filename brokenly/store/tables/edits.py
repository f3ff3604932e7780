"""Batches of edits: who asked for what, and the text that each place held before."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field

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


class BatchLink(Stored, table=True):
    __tablename__ = "edit_link"

    id: int = key(big=True)
    batch_id: int = owner("edit_batch")
    url: str = text()
    new_url: str | None = text(default=None)
    unlink: bool = False
    sponsor: bool = False
    is_cloak: bool = False  # so its target changes, and no post does
    earns: bool = True  # False: an affiliate link gives way to one that does not pay the site
    note: str | None = text(default=None)
    reason: str | None = text(default=None)  # why it cannot be changed
    refusal: str | None = text(default=None)  # why it should not be, unless the owner insists
    insisted: bool = False
    result: bytes | None = None  # the check of its replacement, as JSON
    pages: list[str] = json(list)  # those that showed it before
    # The keys of the targets whose verdicts are out of date after each step.
    due_after_apply: int | None = Field(default=None, sa_type=BIG)
    due_after_undo: int | None = Field(default=None, sa_type=BIG)

    @property
    def held_back(self) -> str | None:
        return self.reason or (None if self.insisted else self.refusal)


class BatchPlace(Stored, table=True):
    __tablename__ = "edit_place"
    __table_args__ = (sa.Index(None, "batch_id", "state"),)

    id: int = key(big=True)
    batch_id: int = owner("edit_batch", index=False)
    handle: str | None = text(default=None)  # the editor's. None: the preview left it, for good
    kind: str = text()
    title: str = text()
    url: str | None = text(default=None)
    edit_url: str | None = text(default=None)
    is_cloak: bool = False
    state: EditState = choice(EditState)
    reason: str | None = text(default=None)
    note: str | None = text(default=None)
    mentions: list[dict[str, Any]] = json(list)
    shown_on: list[str] = json(list)  # a few public pages by which to confirm it
    previewed: str = ""  # a digest of the text that the preview read

    # Deflated, which also keeps what a text column would alter.
    old_text: bytes | None = None
    new_text: bytes | None = None  # as it was sent, and then as it was saved
    restored: str = ""  # a digest of the text that an undo is about to write
    was_default: bool = False  # it was the theme's own, until the edit made a copy


BATCHES, BATCH_LINKS, BATCH_PLACES = table_of(Batch), table_of(BatchLink), table_of(BatchPlace)
BATCH, BATCH_LINK, BATCH_PLACE = BATCHES.c, BATCH_LINKS.c, BATCH_PLACES.c
HELD_BACK = sa.func.coalesce(BATCH_LINK.reason, sa.case((~BATCH_LINK.insisted, BATCH_LINK.refusal)))
