"""An account's product feeds. A download fills a new copy, which takes the old one's place when whole."""

from datetime import datetime

from sqlmodel import Field

from brokenly.model.feeds import FeedKind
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


class Feed(Stored, table=True):
    __table_args__ = NEVER_REUSE_IDS

    id: int = key()
    account_id: int = owner("account")
    kind: FeedKind = choice(FeedKind)
    name: str = text()
    list_id: int | None = None  # the list that brought it
    listed_as: str = text(default="")  # its ID there
    listed_at: datetime | None = None  # when, by the list, the shop last sent it
    added_at: datetime = stamp()

    copy_id: int | None = None  # the last good one, which the rest of this group describes
    format: str = ""
    products: int = 0
    with_stock: int = 0
    skipped: int = 0
    shops: list[str] = json(list)  # domains, the one with most products first
    written: dict[str, float] = json(dict)  # by domain, the newest time that its rows state
    dated_at: datetime | None = None  # when the shop last wrote it, as far as is known

    tried_at: datetime | None = None
    fetched_at: datetime | None = None
    etag: str = text(default="")
    last_modified: str = text(default="")
    digest: str = ""
    error: str = text(default="")  # of the last try


class FeedCopy(Stored, table=True):
    """With no feed, it waits to be deleted."""

    __tablename__ = "feed_copy"
    __table_args__ = NEVER_REUSE_IDS

    id: int = key()
    feed_id: int | None = Field(default=None, foreign_key="feed.id", ondelete="SET NULL", index=True)
    started_at: datetime = stamp()


# These two have no foreign key: a million rows are written and deleted a part at a time.
class FeedRow(Stored, table=True):
    __tablename__ = "feed_row"

    copy_id: int = Field(primary_key=True)
    number: int = Field(primary_key=True)  # from 0, with no gaps
    title: str
    url: str
    tracking_url: str
    product_id: str
    in_stock: bool | None
    brand: str
    gtin: str
    mpn: str
    sku: str
    category: str
    price: str


class FeedKey(Stored, table=True):
    """Finds a row by its address or product ID. Written in order, it costs a fraction of two indexes."""

    __tablename__ = "feed_key"
    __table_args__ = ({"sqlite_with_rowid": False},)

    copy_id: int = Field(primary_key=True)
    key_hash: int = Field(sa_type=BIG, primary_key=True)
    number: int = Field(primary_key=True)


def feed_secret_name(feed_id: int) -> str:
    return f"feed:{feed_id}"


FEEDS, COPIES, ROWS, KEYS = table_of(Feed), table_of(FeedCopy), table_of(FeedRow), table_of(FeedKey)
FEED, COPY, ROW, KEY = FEEDS.c, COPIES.c, ROWS.c, KEYS.c
