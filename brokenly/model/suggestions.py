"""Replacements for a link that has a problem."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

MOST_SUGGESTIONS = 3


class Origin(StrEnum):
    """Where a candidate was found."""

    OLD_LINK = "old_link"  # the same page, spelt rightly or through a programme that works
    VARIANT = "variant"
    FEED = "feed"
    SITE = "site"
    SHOP = "shop"
    AMAZON_VARIATION = "amazon_variation"
    AMAZON_SEARCH = "amazon_search"

    @property
    def is_amazons(self) -> bool:
        """Its API's licence lets us keep the ASIN, and no title."""
        return self in (Origin.AMAZON_VARIATION, Origin.AMAZON_SEARCH)

    @property
    def takes_requests(self) -> bool:
        return self is Origin.SHOP or self.is_amazons


class Candidate(NamedTuple):
    """A product that is not known to be sold out. Text that is not known is empty."""

    origin: Origin
    title: str
    page: str  # at the shop
    link: str = ""  # an affiliate link to it
    brand: str = ""
    gtin: str = ""
    mpn: str = ""
    feed_id: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion:
    url: str  # it earns
    destination: str
    title: str
    why: str
    same_product: bool
    origin: Origin
    score: float  # orders one problem's suggestions, and means nothing else
    found_at: datetime
    feed_id: int | None = None
