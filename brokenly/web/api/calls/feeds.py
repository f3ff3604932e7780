"""The account's product feeds. Their addresses go in, and never come out."""

from datetime import datetime
from io import BytesIO

from pydantic import Field

from brokenly.model.feeds import FeedKind
from brokenly.rules.feeds.unpacking import MAX_UPLOAD_BYTES
from brokenly.service.actions import feeds
from brokenly.store.tables.feeds import Feed
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.shapes import Body, Data, Query

endpoints = Endpoints("Feeds")


class FeedData(Data):
    id: int
    name: str
    kind: FeedKind
    list_id: int | None = Field(description="The list of feeds that brought it.")
    can_remove: bool = Field(description="False if its list would bring it back.")
    format: str | None
    shops: list[str]
    products: int
    with_stock: int = Field(description="Products whose stock it tells.")
    skipped: int = Field(description="Rows with no address, or too many columns.")
    dated_at: datetime | None
    fetched_at: datetime | None
    fresh: bool = Field(description="It is new enough to tell stock.")
    error: str | None = Field(description="Why the last download failed.")
    message: str


class FeedsData(Data):
    feeds: list[FeedData]


class NewFeed(Body):
    url: str = Field(examples=["https://feeds.example/products.csv.gz?key=SECRET"], repr=False)


class FileName(Query):
    name: str = Field("Uploaded feed", description="A file of the same name and shop is replaced.")


@endpoints.add("GET", "/feeds")
def list_feeds(caller: Caller) -> FeedsData:
    """List the feeds."""
    return FeedsData(
        feeds=[FeedData(**one._asdict()) for one in feeds.list_feeds(caller.db, caller.account_id)]
    )


@endpoints.add("POST", "/feeds", status=201)
def add_feed(caller: Caller, body: NewFeed) -> FeedData:
    """Add a feed, or Awin's list of feeds, by its address. One that is known is fetched again."""
    return _data(caller, feeds.add_address(caller.db, caller.settings, caller.account_id, body.url))


@endpoints.add("POST", "/feeds/upload", status=201, max_body=MAX_UPLOAD_BYTES)
def upload_feed(caller: Caller, query: FileName, body: bytes) -> FeedData:
    """Add a feed from a file, which is the body."""
    return _data(
        caller, feeds.add_file(caller.db, caller.settings, caller.account_id, query.name, BytesIO(body))
    )


@endpoints.add("DELETE", "/feeds/{feed_id}")
def remove_feed(caller: Caller, feed: Feed) -> FeedsData:
    """Forget a feed, its address and its products."""
    feeds.remove(caller.db, feed)
    return list_feeds(caller)


def _data(caller: Caller, feed: Feed) -> FeedData:
    return FeedData(**feeds.summary_of(caller.db, feed)._asdict())
