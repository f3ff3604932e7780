"""Edits that Brokenly makes to a site: what was asked for, and how far each part has come."""

from dataclasses import dataclass, field
from enum import StrEnum


@dataclass(frozen=True, slots=True, kw_only=True)
class Login:
    """A site's connection to its WordPress."""

    root: str  # of its REST interface
    user: str
    password: str = field(repr=False)
    issued: bool = False  # by the authorise flow, for Brokenly alone
    name: str = ""
    limits: tuple[str, ...] = ()  # sentences on what this user cannot edit


class FixKind(StrEnum):
    REPLACE = "replace"
    UNLINK = "unlink"
    IMPORT = "import"
    RETAG = "retag"
    MOVE = "move"
    TIDY = "tidy"


@dataclass(frozen=True, slots=True)
class Wish:
    url: str
    replace_with: str | None = None  # as it was typed. None: unlink it


@dataclass(frozen=True, slots=True, kw_only=True)
class FixRequest:
    kind: FixKind
    wishes: tuple[Wish, ...] = ()  # to replace, unlink or import
    old_id: str = ""  # to retag
    new_id: str = ""
    shop: str = ""  # to move
    like: str = ""


class BatchState(StrEnum):
    PREVIEWING = "previewing"
    PREVIEWED = "previewed"
    FAILED = "failed"  # no preview could be made
    APPLYING = "applying"
    APPLIED = "applied"
    UNDOING = "undoing"
    UNDONE = "undone"

    @property
    def is_busy(self) -> bool:
        return self in (BatchState.PREVIEWING, BatchState.APPLYING, BatchState.UNDOING)


class EditState(StrEnum):
    """Of one place in a batch."""

    PLANNED = "planned"
    LEFT = "left"
    UNSURE = "unsure"  # it was sent, and no answer has said that it was saved
    SAVED = "saved"  # and no public page has confirmed it
    CACHED = "cached"  # saved, and right but for a page cache
    STILL_SHOWN = "still_shown"  # saved, and yet the public page is as it was
    HARMED = "harmed"  # saved, and the site changed more than the link
    FIXED = "fixed"  # saved, and seen on the public page
    UNDONE = "undone"
    NOT_UNDONE = "not_undone"

    @property
    def label(self) -> str:
        return _LABELS[self]

    @property
    def is_written(self) -> bool:
        """Whether the site may hold the edit, so that there is something to undo."""
        return self not in (EditState.PLANNED, EditState.LEFT, EditState.UNDONE)

    @property
    def is_left(self) -> bool:
        """Whether the owner has something yet to do."""
        return self not in _WELL


_WELL = (EditState.PLANNED, EditState.SAVED, EditState.CACHED, EditState.FIXED, EditState.UNDONE)
_LABELS = {
    EditState.PLANNED: "To change",
    EditState.LEFT: "Left",
    EditState.UNSURE: "Not known to be saved",
    EditState.SAVED: "Saved",
    EditState.CACHED: "Saved, but cached",
    EditState.STILL_SHOWN: "Saved, but not fixed",
    EditState.HARMED: "Saved, and altered",
    EditState.FIXED: "Fixed",
    EditState.UNDONE: "Undone",
    EditState.NOT_UNDONE: "Not undone",
}
