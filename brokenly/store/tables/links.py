"""Links as they are published, and the pages that show them."""

from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Field

from brokenly.model.links import LinkKind, Place, Section
from brokenly.model.site_kinds import SiteKind
from brokenly.model.verdict import Availability, Status
from brokenly.store.tables.columns import (
    BIG,
    NEVER_REUSE_IDS,
    Stored,
    choice,
    key,
    owner,
    postgres_where,
    stamp,
    table_of,
    text,
)
from brokenly.store.tables.sites import SITE, SITES
from brokenly.store.tables.targets import TARGET, TARGETS

# Where anchors to one URL look different, the strongest look counts.
LOOKS = (LinkKind.OTHER, LinkKind.UNTAGGED, LinkKind.CANDIDATE, LinkKind.AFFILIATE)
_MUTING = ("ignored", "snoozed_until")


def _covering(name: str, *columns: Any) -> sa.Index:
    """Left empty on PostgreSQL, which refuses long index entries and scans a table quickly enough."""
    return sa.Index(name, "site_id", "kind", *columns, info=postgres_where("false"))


class Link(Stored, table=True):
    __table_args__ = (
        sa.UniqueConstraint("site_id", "url_hash"),
        # The row is wide, so lists count, search and sort from indexes alone.
        sa.Index("link_of_target", "target_id", "site_id", "kind", "posts", "views", "checkable"),
        sa.Index("link_counts", "site_id", "kind", "status", "posts", "conclusive_since", *_MUTING),
        sa.Index("link_everywhere", "site_id", "everywhere"),
        _covering("link_shops", "shop", "network", "status", "posts", "views", "programme"),
        _covering("link_addresses", "url", "id", "posts"),
        _covering("link_audit", "warnings", "id_scope", "publisher_id", "posts"),
        NEVER_REUSE_IDS,
    )

    id: int = key()
    site_id: int = owner("site", index=False)
    # Never null, but SQLite cannot add a reference that says so.
    target_id: int = Field(foreign_key="target.id", nullable=True)
    read_by: str = ""  # the version of Brokenly that worked out its target
    url_hash: int = Field(sa_type=BIG)
    kind: LinkKind = choice(LinkKind)
    first_seen_at: datetime = stamp()
    resolve_after: datetime | None = None  # when to doubt again that it is no affiliate link

    # From its placements. A link on no post is retired.
    posts: int = 1  # the pages that show it, copies aside
    everywhere: bool = False  # in a menu, widget or footer
    views: int = Field(default=0, sa_type=BIG)
    looks: int = 0  # an index into LOOKS
    sponsored: bool = False
    undisclosed_posts: int = 0  # with neither rel=sponsored nor nofollow
    checkable: bool = False

    # Copies of its target's, which only `show_on_links` writes. A join would double each list's time.
    status: Status = choice(Status, default=Status.PENDING)
    tier: int = Status.PENDING.tier
    conclusive_since: datetime | None = None
    ignored: bool = False
    snoozed_until: datetime | None = None

    warnings: str = ""  # codes, separated by spaces
    on_own_site: bool = False  # so if it earns, it is a cloak
    network: str | None = None
    shop: str | None = text(default=None)
    id_scope: str | None = text(default=None)
    publisher_id: str | None = text(default=None)
    meant_id: str | None = text(default=None)  # the own ID that its publisher ID is one slip from
    url: str = text()
    searchable: str = text(default="")  # its address as people read it
    anchor_texts: str = text(default="")  # in lower case, for searching
    target_words: str = text(default="")  # likewise its product and final address, by `show_on_links`
    destination: str | None = text(default=None)
    programme: str | None = text(default=None)


class Placement(Stored, table=True):
    __table_args__ = (
        sa.Index(None, "link_id", "page_id", "place", "disclosed"),
        sa.Index(None, "page_id", "disclosed", "link_id"),
    )

    id: int = key(big=True)
    link_id: int = owner("link", index=False)
    page_id: int = owner("page", index=False)
    place: Place = choice(Place, default=Place.POST)
    anchor_text: str = text(default="")
    heading: str = text(default="")
    line: int | None = None  # of a file, or the row of a list
    rel: str = text(default="")
    section: Section = choice(Section, default=Section.BODY)
    in_widget: bool = False
    quoted: bool = False
    hidden: bool = False
    looks: int = 0
    sponsored: bool = False
    disclosed: bool = False
    checkable: bool = False


LINKS, PLACEMENTS = table_of(Link), table_of(Placement)
LINK, PLACEMENT = LINKS.c, PLACEMENTS.c
_RANKED = (LINK.tier, LINK.views.desc(), LINK.posts.desc(), LINK.id)
_FILTERED = tuple(LINK[name] for name in ("status", "network", "warnings", *_MUTING))
_SEARCHED = (
    LINK.shop,
    LINK.conclusive_since,
    LINK.target_id,
    LINK.searchable,
    LINK.anchor_texts,
    LINK.target_words,
)
sa.Index("link_ranking", LINK.site_id, LINK.kind, *_RANKED, *_FILTERED)
_covering("link_search", *_RANKED, *_FILTERED, *_SEARCHED)

# One value for each place that the owner must go to: a post's id, or one for all menus, widgets and footers.
EVERY_PAGE_ID = 0
PLACE_ID = sa.case(
    (PLACEMENT.place == Place.POST, PLACEMENT.page_id),
    (PLACEMENT.place == Place.EVERY_PAGE, sa.literal_column(str(EVERY_PAGE_ID))),
)
LINKS_WITH_TARGETS = LINKS.join(TARGETS)
_SITE_KIND = sa.select(SITE.kind).where(SITE.id == LINK.site_id).correlate_except(SITES).label("site_kind")


class LinkRow(NamedTuple):
    """A link and its target, as reports read them. An export reads many, so it holds no more than that."""

    id: int
    site_id: int
    site_kind: SiteKind
    target_id: int
    kind: LinkKind
    url: str
    first_seen_at: datetime
    on_own_site: bool
    destination: str | None
    network: str | None
    shop: str | None
    publisher_id: str | None
    meant_id: str | None
    anchor_texts: str
    warnings: str
    posts: int
    views: int
    everywhere: bool
    status: Status
    reason: str
    message: str
    notes: list[str]
    http_status: int | None
    final_url: str | None
    hops: list[dict[str, Any]]
    product: str
    stock: Availability
    stock_unstated: bool
    checked_at: datetime | None
    conclusive_status: Status | None
    conclusive_since: datetime | None
    conclusive_at: datetime | None
    failing_since: datetime | None
    ignored: bool
    snoozed_until: datetime | None


_COLUMNS = {column.name: column for column in (*TARGET, *LINK, _SITE_KIND)}
LINK_ROW = tuple(_COLUMNS[name] for name in LinkRow._fields)
