"""Product feeds: the lists of products that shops give their affiliates."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple


class FeedKind(StrEnum):
    FILE = "file"  # given once, and never fetched
    ADDRESS = "address"
    LIST = "list"  # Awin's list of feeds, which has no products of its own


class FeedProduct(NamedTuple):
    """One row. Text that the feed does not give is empty."""

    title: str = ""
    url: str = ""  # the shop's own page
    tracking_url: str = ""  # the network's link to it, which carries the publisher's ID
    product_id: str = ""  # as `rules.feeds.addresses.network_product` spells it
    in_stock: bool | None = None
    brand: str = ""
    gtin: str = ""
    mpn: str = ""
    sku: str = ""
    category: str = ""
    price: str = ""  # as written, with its currency


class FeedMatch(NamedTuple):
    """A row that may be a link's."""

    product: FeedProduct
    feed_name: str
    dated_at: datetime


class ListedFeed(NamedTuple):
    """A joined shop's entry in Awin's list."""

    id: str
    name: str
    url: str
    imported_at: datetime | None


class FeedAddress(NamedTuple):
    """Kept encrypted."""

    url: str
    typed: str = ""  # the origin that the operator gave on the command line, which may be a private one
