"""What a source reads, and what is remembered of it."""

from collections.abc import Callable
from dataclasses import dataclass

from brokenly.model.findings import FoundLink
from brokenly.model.jobs import Fate, FoundPage, PageOutcome

PASSWORD, PAYWALL = "a password", "a paywall"  # what may hide links that a post still holds


@dataclass(frozen=True, slots=True, kw_only=True)
class Outline:
    """Enough of a page to tell later whether it is still itself. Text and addresses are hashed."""

    title: str
    size: int  # characters of its text
    passages: dict[int, int]  # the longest runs of that text, with their lengths
    breadth: int = 0  # where the text was: 0 in a post's body, 1 in the main part, 2 anywhere on the page
    links: frozenset[int]  # those that are stored, by where they lead
    post_links: frozenset[int]  # of those, the affiliate links in its text
    frame: frozenset[int]  # a sample of its links to the rest of the site
    closed: bool = True  # its markup comes to an end
    cut: bool = False  # its download did not
    asks_password: bool = False
    exact: bool = False  # it is the owner's own text, not what a server chose to show


@dataclass(frozen=True, slots=True, kw_only=True)
class FormerPage:
    """A stored page, as it was when last believed."""

    title: str
    outline: Outline | None  # format 0001 kept none
    placements: int = 0  # counted only for want of an outline


@dataclass(frozen=True, slots=True, kw_only=True)
class KnownPage:
    etag: str | None
    last_modified: str | None
    read_with: str  # the rules and options that its links were picked by
    is_new: bool  # an earlier attempt at this job added it


@dataclass(frozen=True, slots=True, kw_only=True)
class PageContent:
    url: str  # after redirects
    outline: Outline
    found_links: list[FoundLink]
    edit_url: str | None = None
    views: int | None = None  # if its source counts them
    hidden_by: tuple[str, ...] = ()  # what keeps some of its links from us
    readers_links: tuple[str, ...] = ()  # the affiliate links in its comments
    internal_links: list[str] | None = None  # kept only while links are followed
    etag: str | None = None
    last_modified: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """One try at reading a page. With neither content nor fate, what is stored for `ended_at` stands."""

    found: FoundPage
    outcome: PageOutcome
    ended_at: str
    content: PageContent | None = None
    fate: Fate | None = None  # if the answer alone shows that it is not the page
    cause: str = ""  # of that fate


@dataclass(frozen=True, slots=True, kw_only=True)
class Coverage:
    """What a source says of its reading, once that is over."""

    # What became of a known page that it did not come to. None unless the reading was whole.
    fate_of_unseen: Callable[[str], Fate] | None = None
    by_links: bool = False  # pages led to each other, so one that is doubted may hide others
    used_sitemap: bool = False
    kept_unlisted: bool = False  # many known pages are no longer listed, and yet are there
