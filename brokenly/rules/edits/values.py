"""What an edit asks for, and what it did to a text."""

from dataclasses import dataclass
from enum import StrEnum


class Syntax(StrEnum):
    HTML = "html"  # with blocks, shortcodes and bare addresses; or a page builder's JSON
    ADDRESS = "address"  # a field that holds one address, as a menu item's or a cloak's does
    TEXT = "text"
    DESCRIPTION = "description"  # a video's, where to unlink an address is to delete it
    MARKDOWN = "markdown"  # a static site's file, as are the next two
    MDX = "mdx"
    TEMPLATE = "template"  # HTML, perhaps with front matter and shortcodes


@dataclass(frozen=True, slots=True)
class LinkEdit:
    url: str  # as a scan stores it
    new_url: str | None = None
    unlink: bool = False
    sponsor: bool = False  # add rel="sponsored"


@dataclass(frozen=True, slots=True)
class Mention:
    """One standing of a link in a text, in the words that a reader sees."""

    url: str
    before: str
    words: str
    after: str
    left: str | None = None  # why it was not changed
    line: int | None = None  # in a file


@dataclass(frozen=True, slots=True)
class Edited:
    text: str
    mentions: tuple[Mention, ...]
