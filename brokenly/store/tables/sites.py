"""Sites, their pages and their counts over time."""

from datetime import datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field

from brokenly.model.options import ScanOptions
from brokenly.model.schedule import Interval
from brokenly.model.site_kinds import SiteKind
from brokenly.rules.urls.display import readable_host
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


class Site(Stored, table=True):
    __table_args__ = (sa.UniqueConstraint("account_id", "domain"), NEVER_REUSE_IDS)

    id: int = key()
    account_id: int = owner("account", index=False)
    kind: SiteKind = choice(SiteKind, default=SiteKind.WEBSITE)
    domain: str = text()  # its name, as it is typed: also a channel's address, a path or `list:name`
    url: str = text()
    channel_id: str | None = text(default=None)  # YouTube's, which outlasts a change of handle
    typed_by_operator: bool = False  # on the command line, which exempts its host from the address guard
    options: dict[str, Any] = json(dict)
    created_at: datetime = stamp()

    interval: Interval | None = choice(Interval, default=None, nullable=True)  # None: only when asked
    paused: bool = False
    scheduled_from: datetime = stamp()
    next_scan_at: datetime | None = Field(default=None, index=True)
    awaits_quota: bool = False
    share_token: str | None = text(default=None, unique=True)
    corrected_ids: dict[str, list[str]] = json(dict)  # the owner's word on which publisher IDs are theirs

    last_scan_at: datetime | None = None
    had_sitemap: bool = False
    unlisted_since: datetime | None = None  # since when many pages that still exist are no longer listed
    own_ids: dict[str, list[str]] = json(dict)
    counts: dict[str, int] = json(dict)  # affiliate links by status, when the last job ended

    @property
    def name(self) -> str:
        """`domain` as people read it."""
        return readable_host(self.domain)

    @property
    def public_name(self) -> str:
        """For guests, who are not shown the server's paths."""
        return self.path.name if self.path else self.name

    @property
    def scan_options(self) -> ScanOptions:
        return ScanOptions.model_validate(self.options)

    @property
    def path(self) -> Path | None:
        """Of a folder or a list on this machine, which only the operator may have read or written."""
        return Path(self.domain) if self.domain.startswith("/") else None

    @property
    def home(self) -> str | None:
        """The address of the publisher's own host, which only a website has."""
        return self.url if self.kind is SiteKind.WEBSITE else None


class Upload(Stored, table=True):
    """A list as it was last uploaded or pasted."""

    __table_args__ = (sa.UniqueConstraint("site_id"),)

    id: int = key()
    site_id: int = owner("site", index=False)
    data: bytes


class Page(Stored, table=True):
    """A page whose links have been read."""

    __table_args__ = (sa.UniqueConstraint("site_id", "url_hash"),)

    id: int = key()
    site_id: int = owner("site", index=False)
    url_hash: int = Field(sa_type=BIG)
    url: str = text()
    title: str = text(default="")
    edit_url: str | None = text(default=None)  # where its owner edits it, if the page tells
    views: int = Field(default=0, sa_type=BIG)
    added_job_id: int = 0
    seen_job_id: int = 0
    etag: str | None = text(default=None)
    last_modified: str | None = text(default=None)
    read_with: str = ""
    internal_links: bytes | None = None  # deflated lines
    outline: bytes | None = None  # what it was like when last believed; format 0001 kept none
    hidden_by: str = text(default="")  # what keeps some of its links from us, one a line
    readers_links: str = text(default="")  # the affiliate links in its comments, one a line
    doubted_since: datetime | None = None
    doubted_reads: int = 0  # in a row


class Snapshot(Stored, table=True):
    __table_args__ = (sa.Index(None, "site_id", "at"),)

    id: int = key()
    site_id: int = owner("site", index=False)
    at: datetime = stamp()
    counts: dict[str, int] = json(dict)


SITES, PAGES, SNAPSHOTS = table_of(Site), table_of(Page), table_of(Snapshot)
SITE, PAGE, SNAPSHOT = SITES.c, PAGES.c, SNAPSHOTS.c
