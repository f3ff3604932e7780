"""Links, where they appear, each look at them, and how they changed."""

from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from brokenly.model.links import LinkKind, Section
from brokenly.model.verdict import ChangeKind, Status
from brokenly.store.tables.columns import (
    BIG,
    NEVER_REUSE_IDS,
    choice,
    json,
    key,
    owner,
    stamp,
    table_of,
    text,
)

# Where anchors to one URL look different, the strongest look counts.
LOOKS = (LinkKind.OTHER, LinkKind.UNTAGGED, LinkKind.CANDIDATE, LinkKind.AFFILIATE)
_TIMES = ("checked_at", "conclusive_since", "snoozed_until")


def tier_of(status: Status) -> int:
    """Problems sort first, then the unverified, the unchecked and the healthy."""
    return 0 if status.is_problem else {Status.PENDING: 2, Status.HEALTHY: 3}.get(status, 1)


def _covering(name: str, *columns: str) -> sa.Index:
    """Left empty on PostgreSQL, which refuses long index entries and scans a table quickly enough."""
    return sa.Index(name, "site_id", "kind", *columns, postgresql_where=sa.text("false"))


class Link(SQLModel, table=True):
    __table_args__ = (
        sa.UniqueConstraint("site_id", "url_hash"),
        sa.Index("link_queue", "site_id", "charge_id", "due_since"),
        # A link's row is wide, so the lists count, search and sort from indexes alone.
        sa.Index("link_counts", "site_id", "kind", "status", "posts", *_TIMES, "ignored"),
        _covering("link_shops", "shop", "network", "status", "posts", "views"),
        _covering("link_audit", "warnings", "id_scope", "publisher_id", "posts"),
        _covering("link_search", "url", "id", "destination", "final_url", "posts"),
        NEVER_REUSE_IDS,
    )

    id: int = key()
    site_id: int = owner("site", index=False)
    url_hash: int = Field(sa_type=BIG)
    kind: LinkKind = choice(LinkKind)
    first_seen_at: datetime = stamp()

    # From its placements. A link on no post is retired, and keeps its history.
    posts: int = 1
    views: int = Field(default=0, sa_type=BIG)
    looks: int = 0  # an index into LOOKS
    sponsored: bool = False
    undisclosed_posts: int = 0  # with neither rel=sponsored nor nofollow
    checkable: bool = False

    due_since: datetime | None = None  # when it began to wait for a check
    job_id: int | None = None  # the last job to admit it
    charge_id: int | None = None  # set while it is paid for and not yet checked
    checked_job_id: int | None = None
    clicked_at: datetime | None = None
    resolve_after: datetime | None = None  # when to doubt again that it is no affiliate link

    status: Status = choice(Status, default=Status.PENDING)
    tier: int = tier_of(Status.PENDING)
    reason: str = "not_checked"
    http_status: int | None = None
    checked_at: datetime | None = None
    conclusive_status: Status | None = choice(Status, default=None, nullable=True)
    conclusive_since: datetime | None = None
    conclusive_at: datetime | None = None
    reached_destination: bool = False
    ignored: bool = False
    snoozed_until: datetime | None = None
    warnings: str = ""  # codes, separated by spaces
    trace_warnings: str = ""  # those of them that the last trace gave

    network: str | None = None
    shop: str | None = text(default=None)
    id_scope: str | None = text(default=None)
    publisher_id: str | None = text(default=None)
    url: str = text()
    destination: str | None = text(default=None)
    programme: str | None = text(default=None)
    final_url: str | None = text(default=None)
    landing_key: str | None = text(default=None)
    message: str = text(default="")
    notes: list[str] = json(list)
    hops: list[dict[str, Any]] = json(list)


sa.Index(
    "link_ranking",
    *(SQLModel.metadata.tables["link"].c[name] for name in ("site_id", "kind", "tier")),
    *(SQLModel.metadata.tables["link"].c[name].desc() for name in ("views", "posts")),
    *(SQLModel.metadata.tables["link"].c[name] for name in ("id", "status", "network", "warnings")),
    *(SQLModel.metadata.tables["link"].c[name] for name in ("ignored", "snoozed_until")),
)


class Placement(SQLModel, table=True):
    __table_args__ = (sa.Index(None, "link_id", "page_id"), sa.Index(None, "page_id", "disclosed", "link_id"))

    id: int = key(big=True)
    link_id: int = owner("link", index=False)
    page_id: int = owner("page", index=False)
    anchor_text: str = text(default="")
    rel: str = text(default="")
    section: Section = choice(Section, default=Section.BODY)
    hidden: bool = False
    looks: int = 0
    sponsored: bool = False
    disclosed: bool = False
    checkable: bool = False


class Check(SQLModel, table=True):
    __tablename__ = "link_check"
    __table_args__ = (sa.Index(None, "site_id", "at"),)

    id: int = key(big=True)
    site_id: int = owner("site", index=False)
    link_id: int = owner("link")
    at: datetime = stamp()
    status: Status = choice(Status)
    reason: str
    http_status: int | None = None


class AlertState(StrEnum):
    UNCONFIRMED = "unconfirmed"  # a new failure, which waits for a second look
    READY = "ready"
    DONE = "done"  # told, or not to be told


class Change(SQLModel, table=True):
    __table_args__ = (sa.Index(None, "site_id", "at"), sa.Index(None, "telling", "site_id"))

    id: int = key()
    site_id: int = owner("site", index=False)
    link_id: int = owner("link")
    job_id: int
    at: datetime = stamp()
    kind: ChangeKind = choice(ChangeKind)
    from_status: Status | None = choice(Status, default=None, nullable=True)
    to_status: Status = choice(Status)
    reason: str
    from_url: str | None = text(default=None)
    to_url: str | None = text(default=None)
    telling: AlertState = choice(AlertState)


LINKS = table_of(Link)
LINK = LINKS.c
PLACEMENTS = table_of(Placement)
PLACEMENT = PLACEMENTS.c
CHANGES = table_of(Change)
CHANGE = CHANGES.c
