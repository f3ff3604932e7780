"""What an answer of Amazon's Creators API settles, and why it sometimes settles nothing."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from brokenly.model.trace import Settled, Trace
from brokenly.model.verdict import Verdict
from brokenly.rules.amazon.urls import tag_fits_store
from brokenly.rules.verdicts.reasons import CONNECT_API, SEE_NOTICES

ITEMS_A_CALL = 10
RESOURCES = ("offersV2.listings.availability", "offersV2.listings.isBuyBoxWinner", "parentASIN")
_BUYABLE = {"INSTOCK", "INSTOCKSCARCE", "LEADTIME", "PREORDER", "AVAILABLEDATE"}
_SOLD_OUT = {"OUTOFSTOCK", "UNAVAILABLE"}
_NO_SUCH_ITEM = {"InvalidParameterValue", "ItemNotFound", "InvalidItemId"}
_TAG = re.compile(r"[\w.-]{1,64}", re.ASCII)


class Unsettled(StrEnum):
    """Why the page is needed. The values are notice codes."""

    BAD_SETUP = "amazon_api_setup"
    BAD_CREDENTIAL = "amazon_api_credential"
    NOT_ELIGIBLE = "amazon_api_not_eligible"
    DENIED = "amazon_api_denied"
    NO_TAG = "amazon_api_no_tag"
    BAD_TAG = "amazon_api_tag"
    THROTTLED = "amazon_api_throttled"
    OUTAGE = "amazon_api_outage"
    JUNK = "amazon_api_unreadable"
    INACCESSIBLE = "amazon_api_inaccessible"
    NO_STOCK_STATED = "amazon_api_no_stock"
    NONE_FOUND = "amazon_api_none_found"
    MISSING = "amazon_api_missing"


Finding = Settled | Unsettled
_CAUSES = {
    Unsettled.BAD_SETUP: "Amazon's API cannot be used. {detail}",
    Unsettled.BAD_CREDENTIAL: (
        "Amazon did not accept the API credential. Compare its ID, secret and version with Associates "
        "Central, and enter it again."
    ),
    Unsettled.NOT_ELIGIBLE: (
        "Amazon says that the Associates account is not eligible for its API, which takes 10 qualifying "
        "sales in the last 30 days."
    ),
    Unsettled.DENIED: (
        "Amazon's API denied access to {store}. That store may need its own approval, or a credential "
        "of its region."
    ),
    Unsettled.NO_TAG: (
        "Amazon's API needs your tag for {store}, and none is known. Tag your links to that store, or "
        "name the tag among the site's own IDs."
    ),
    Unsettled.BAD_TAG: (
        "Amazon's API did not accept the site's tag for {store} ({detail}). The tag and the credential "
        "must belong to the same Associates account."
    ),
    Unsettled.THROTTLED: "Amazon's API throttled the checks: its rate limit or daily allowance was reached.",
    Unsettled.OUTAGE: "Amazon's API was failing or could not be reached.",
    Unsettled.JUNK: "Amazon's API rejected a call, or gave an answer that could not be understood.",
    Unsettled.INACCESSIBLE: "Amazon keeps some products out of its API, though they may well be on sale.",
    Unsettled.NO_STOCK_STATED: (
        "Amazon's API stated no stock for some products, as when they have sizes or colours to choose from."
    ),
    Unsettled.NONE_FOUND: "Amazon's API returned none of a group of products, which does not show them gone.",
    Unsettled.MISSING: "Amazon's API did not know some products, which needs confirming.",
}


def cause_in_words(cause: Unsettled, store: str, detail: str = "") -> str:
    return _CAUSES[cause].format(store=store, detail=detail)


def explanation(cause: Unsettled, store: str, detail: str = "") -> str:
    return cause_in_words(cause, store, detail) + " Product pages were tried instead."


def without_connect_advice(verdict: Verdict) -> Verdict:
    """For those who have connected the API already."""
    return replace(verdict, message=verdict.message.replace(CONNECT_API, SEE_NOTICES))


def is_withheld(page: Trace) -> bool:
    """Amazon showed neither a product's page nor that there is none."""
    return bool(
        page.failure or (page.landing and page.landing.wall) or page.last.status not in (200, 404, 410)
    )


class _Availability(BaseModel):
    type: str | None = None


class _Listing(BaseModel):
    availability: _Availability | None = None
    featured: bool | None = Field(None, alias="isBuyBoxWinner")

    @property
    def stock(self) -> str:
        return ((self.availability and self.availability.type) or "").upper().replace("_", "")


class _Offers(BaseModel):
    listings: list[_Listing] | None = None


class _Item(BaseModel):
    asin: str
    parent: str | None = Field(None, alias="parentASIN")
    offers: _Offers | None = Field(None, alias="offersV2")


class _Items(BaseModel):
    items: list[Any] | None = None  # read one by one, so that an odd item spoils only itself


class _ItemError(BaseModel):
    code: str = ""
    message: str = ""


class _Reply(BaseModel):
    result: _Items | None = Field(None, validation_alias=AliasChoices("itemsResult", "itemResults"))
    errors: list[_ItemError] | None = None


class AmazonRefusal(BaseModel):
    """An error's body. Its message is not kept, since it may repeat what was sent."""

    reason: str | None = None
    wait: float | None = Field(None, alias="retryAfterSeconds", allow_inf_nan=False)

    @classmethod
    def read(cls, body: bytes) -> "AmazonRefusal":
        try:
            return cls.model_validate_json(body)
        except ValidationError:
            return cls.model_validate({})


def cause_of(status: int | None, refusal: AmazonRefusal) -> Unsettled:
    """Of a call that failed as a whole. `status` is None if no whole answer came."""
    if status is None or status == 408 or status >= 500:
        return Unsettled.OUTAGE
    if refusal.reason == "AssociateNotEligible":
        return Unsettled.NOT_ELIGIBLE
    if refusal.reason in ("InvalidPartnerTag", "InvalidAssociate"):
        return Unsettled.BAD_TAG
    return {
        401: Unsettled.BAD_CREDENTIAL,
        403: Unsettled.DENIED,
        404: Unsettled.NONE_FOUND,
        429: Unsettled.THROTTLED,
    }.get(status, Unsettled.JUNK)


def read_items(body: bytes, asins: Sequence[str]) -> dict[str, Finding] | Unsettled:
    """A finding for each ASIN that was asked about."""
    try:
        reply = _Reply.model_validate_json(body)
    except ValidationError:
        return Unsettled.JUNK
    returned: dict[str, Finding] = {}
    for entry in (reply.result and reply.result.items) or ():
        try:
            item = _Item.model_validate(entry)
        except ValidationError:
            continue
        returned[item.asin.upper()] = _stock_of(item)
    findings = {asin: returned.get(asin) or _why_absent(asin, reply.errors or ()) for asin in asins}
    return Unsettled.JUNK if set(findings.values()) == {Unsettled.JUNK} else findings


def is_buyable(entry: object) -> bool:
    """Of an item as any call gives it. Raises ValidationError if it is none."""
    return _stock_of(_Item.model_validate(entry)) is Settled.IN_STOCK


def _stock_of(item: _Item) -> Finding:
    listings = (item.offers and item.offers.listings) or []
    if buyable := [listing for listing in listings if listing.stock in _BUYABLE]:
        unfeatured = all(listing.featured is False for listing in buyable)
        return Settled.NO_FEATURED_OFFER if unfeatured else Settled.IN_STOCK
    # A parent's offers are on its variations, and a product with no featured offer may list none.
    if listings and item.parent != item.asin and all(listing.stock in _SOLD_OUT for listing in listings):
        return Settled.OUT_OF_STOCK
    return Unsettled.NO_STOCK_STATED


def _why_absent(asin: str, errors: Sequence[_ItemError]) -> Unsettled:
    codes = {error.code for error in errors if asin in error.message.upper()}
    if not codes:
        return Unsettled.JUNK
    return Unsettled.MISSING if codes <= _NO_SUCH_ITEM else Unsettled.INACCESSIBLE


def tags_to_try(store: str, own_ids: Mapping[str, Collection[str]], seen: Counter[str]) -> list[str]:
    """The site's own tags for a store, or those on its links while its own are unknown. Most used first."""
    tags = own_ids.get(store)
    if tags is None:
        elsewhere = {tag for ids in own_ids.values() for tag in ids}
        tags = [tag for tag in seen if tag not in elsewhere and tag_fits_store(tag, store) is not False]
    return sorted(filter(_TAG.fullmatch, tags), key=lambda tag: (-seen[tag], tag))
