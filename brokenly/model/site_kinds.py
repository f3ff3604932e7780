"""The kinds of site: what each calls its parts, and what applies to it."""

from dataclasses import dataclass
from enum import Enum, StrEnum


class Feature(Enum):
    """Something that only some kinds of site have."""

    CRAWLING = (
        "Settings for crawling"  # sitemaps, robots.txt, secret headers, status codes and response times
    )
    PATHS = "Paths"  # some of it may be included or left out by path
    PAGE_VIEWS = "Page views"  # imported, or from Analytics
    REL = "rel=sponsored"  # its links can be marked as sponsored
    WORDPRESS = "WordPress"
    RESCAN = "Rescan"  # one of its posts can be read by itself
    FIXING = "Fix"
    SAVING = "Applying or undoing edits"  # or else a preview gives the text to paste


@dataclass(frozen=True, slots=True, kw_only=True)
class Words:
    site: str
    post: str  # where a link is changed
    page: str  # what is read
    on: str = "in"  # as in "on 3 posts"
    crawled: str = "read"
    line: str | None = None  # what its posts are made of, where a placement says which
    link: str = "affiliate link"  # what is tracked
    edit: str = "Edit"  # on the link to where a post is edited
    everywhere: str = "on every page"  # where a link is that one edit or one task covers
    frame: str = "a menu, widget or footer"  # and what holds it there

    @property
    def posts(self) -> str:
        return f"{self.post}s"

    @property
    def pages(self) -> str:
        return f"{self.page}s"

    @property
    def spot(self) -> str:
        """The smallest place that a link is known to be in."""
        return self.line or self.post

    def at(self, post: str, line: int | None) -> str:
        """A file's line as editors and terminals open it, and a list's row in words."""
        if line is None:
            return post
        return f"{post}:{line}" if self.line == "line" else f"{post}, {self.line} {line}"


class SiteKind(StrEnum):
    WEBSITE = "website"
    YOUTUBE = "youtube"
    FOLDER = "folder"
    LIST = "list"

    @property
    def words(self) -> Words:
        return _KINDS[self][0]

    def has(self, feature: Feature) -> bool:
        return feature in _KINDS[self][1]


_KINDS: dict[SiteKind, tuple[Words, frozenset[Feature]]] = {
    SiteKind.WEBSITE: (
        Words(site="site", post="post", page="page", on="on", crawled="crawled", edit="Edit in WordPress"),
        frozenset(Feature),
    ),
    SiteKind.YOUTUBE: (
        Words(
            site="channel",
            post="video",
            page="video",
            edit="Edit in YouTube Studio",
            everywhere="in many descriptions",
            frame="a block that they repeat",
        ),
        frozenset({Feature.RESCAN, Feature.FIXING}),
    ),
    SiteKind.FOLDER: (
        Words(site="folder", post="file", page="file", line="line"),
        frozenset({Feature.PATHS, Feature.REL, Feature.RESCAN, Feature.FIXING, Feature.SAVING}),
    ),
    SiteKind.LIST: (Words(site="list", post="list", page="list", line="row", link="link"), frozenset()),
}
