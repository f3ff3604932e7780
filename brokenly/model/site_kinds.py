"""The kinds of site: what each calls its parts, and what applies to it."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto


class Feature(Enum):
    """Something that only some kinds of site have."""

    CRAWLING = auto()  # sitemaps, robots.txt, secret headers, status codes and response times
    PATHS = auto()  # some of it may be included or left out by path
    PAGE_VIEWS = auto()  # imported, or from Analytics
    VIEWS = auto()  # from wherever they come
    REL = auto()  # its links can be marked as sponsored
    WORDPRESS = auto()
    RESCAN = auto()  # one of its posts can be read by itself
    FIXING = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Words:
    site: str
    post: str  # where a link is changed
    page: str  # what is read
    on: str = "in"  # as in "on 3 posts"
    crawled: str = "read"
    line: str = "line"
    edit: str = "Edit"  # on the link to where a post is edited
    everywhere: str = ""  # the one place that shows a link on every page

    @property
    def posts(self) -> str:
        return f"{self.post}s"

    @property
    def pages(self) -> str:
        return f"{self.page}s"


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
        Words(site="site", post="post", page="page", on="on", crawled="crawled"),
        frozenset(Feature),
    ),
    SiteKind.YOUTUBE: (
        Words(site="channel", post="video", page="video", edit="Edit in YouTube Studio"),
        frozenset({Feature.VIEWS, Feature.RESCAN, Feature.FIXING}),
    ),
    SiteKind.FOLDER: (
        Words(site="folder", post="file", page="file"),
        frozenset({Feature.PATHS, Feature.REL, Feature.RESCAN, Feature.FIXING}),
    ),
    SiteKind.LIST: (Words(site="list", post="list", page="list", line="row"), frozenset()),
}
