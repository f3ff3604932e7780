"""Links as pages hold them, and as the network table understands them."""

from dataclasses import dataclass, field
from enum import StrEnum


class Section(StrEnum):
    HEADER = "header"
    FOOTER = "footer"
    BODY = "body"


class Place(StrEnum):
    """Where the owner must go to change a link that a page shows."""

    POST = "post"
    EVERY_PAGE = "every_page"  # a menu, widget or footer
    COPY = "copy"  # nowhere: a homepage or category only repeats a post


@dataclass(frozen=True, slots=True)
class Anchor:
    url: str  # as published, and made absolute unless it is mistyped
    text: str = ""
    rel: str = ""  # lower case, single spaces
    section: Section = Section.BODY
    hidden: bool = False
    cloak_markup: bool = False  # it carries a link-cloaking plug-in's class or attribute
    in_widget: bool = False  # in a sidebar or widget area, outside the page's own text
    quoted: bool = False  # in a copy of another post, as a homepage or category shows one
    is_credit: bool = False  # it is marked sponsored, but only names who made a picture or the theme
    line: int | None = None  # of a file, or the row of a list, from 1
    heading: str = field(default="", compare=False)  # the nearest above it in the post
    takes_rel: bool = True  # false of a bare address or a Markdown link, which cannot be marked

    @property
    def sponsored(self) -> bool:
        return "sponsored" in self.rel.split()

    @property
    def is_disclosed(self) -> bool:
        return self.sponsored or self.nofollow or not self.takes_rel

    @property
    def nofollow(self) -> bool:
        return "nofollow" in self.rel.split()


class Route(StrEnum):
    """How a link earns, which decides how it can be checked without a click."""

    AMAZON = "amazon"  # a storefront URL with a tag
    PARAMETER = "parameter"  # the shop's own URL with the publisher's mark in it
    TRACKER = "tracker"  # a network's redirect: requesting it is a click
    SHORT = "short"  # a short or cloaked link: only resolving tells what it hides


@dataclass(frozen=True, slots=True)
class AffiliateLink:
    url: str
    route: Route
    network: str | None = None  # the table's key; None for a general shortener or someone's cloak
    publisher_id: str | None = None
    sub_ids: tuple[str, ...] = ()
    destination: str | None = None  # the shop's page, every wrapper and the publisher's mark removed
    programme: str | None = None  # equal for links that differ only in destination path and sub-ID
    deal: tuple[str, ...] = ()  # what names the programme, whoever the publisher is
    without_ids: str | None = None  # a link that hides its destination, less what only says who gets paid
    inner: "AffiliateLink | None" = None  # the affiliate link that this one wraps
    pays_per_click: bool = False  # it, or a link that it wraps
    is_doubtful: bool = False  # ordinary links have the same look, so it needs a cloak or a rel to count

    @property
    def affiliate(self) -> bool | None:
        return None if self.route is Route.SHORT else True


@dataclass(frozen=True, slots=True)
class AmazonProduct:
    store: str  # such as "amazon.co.uk"
    asin: str

    @property
    def url(self) -> str:
        return f"https://www.{self.store}/dp/{self.asin}"


class LinkKind(StrEnum):
    AFFILIATE = "affiliate"
    CANDIDATE = "candidate"  # might hide an affiliate link, and has not been resolved
    UNTAGGED = "untagged"  # an Amazon product with no tag, in a store that the site does not tag
    OTHER = "other"
