"""What a job asks of the place where a site's text is kept."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from brokenly.model.errors import BrokenlyError
from brokenly.rules.edits.values import Syntax


class NotEditable(BrokenlyError):
    """One document cannot be read or written. Nothing was changed."""


class ReplyLost(BrokenlyError):
    """A write may have been made, or not."""


class EditorUnavailable(BrokenlyError):
    """No document can be read or written for now."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Editable:
    handle: str  # by which the editor finds it again
    kind: str  # in the owner's words, such as "post" or "menu item"
    title: str
    text: str
    syntax: Syntax = Syntax.HTML
    url: str | None = None  # its own public page
    edit_url: str | None = None
    cloak_id: str | None = None  # if it is a cloak, which may answer at several addresses
    is_shared: bool = False  # it has no page, and shows on others
    is_included: bool = False  # a shared one that shows only where another includes it
    includes: frozenset[str] = frozenset()  # the handles of shared documents that it is known to show
    is_default: bool = False  # it came with the theme, and a write makes a copy
    elsewhere: str | None = None  # why its page may show a link that is not in its text
    is_pasted: bool = False  # only its owner can save it
    # These are known only once it has been read by itself.
    obstacle: str | None = None  # why it must not be saved as things stand
    details: Mapping[str, Any] = field(default_factory=dict)  # for the editor's own use


class Editor(Protocol):
    """It only finds, reads and writes. Deciding, recording and confirming are the same for every editor.

    Any call may raise EditorUnavailable.
    """

    @property
    def cautions(self) -> tuple[str, ...]:
        """What a preview must say of saving."""

    def out_of_reach(self, everywhere: bool) -> str:
        """Why no document holds a link that one page shows, or that every page does."""

    def documents(self) -> AsyncIterator[Editable]:
        """All that can be read."""

    async def cloak(self, url: str, seen_target: str | None) -> Editable | None:
        """The setting that one of the site's addresses redirects by. Its text is the target."""

    async def read(self, handle: str) -> Editable:
        """As it is at this moment. Raises NotEditable."""

    def objection(self, document: Editable, text: str) -> str | None:
        """Why this text cannot be saved as it is."""

    async def write(self, document: Editable, text: str) -> str:
        """Gives the text as it is now kept. Raises NotEditable or ReplyLost."""

    def may_have_harmed(self, document: Editable, sent: str, kept: str) -> bool:
        """Whether the two differ in more than spelling, and saving could be the cause."""

    async def reset(self, document: Editable) -> None:
        """Removes the copy that a write made of a default. Raises as `write` does."""
