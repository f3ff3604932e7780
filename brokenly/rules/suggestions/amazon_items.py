"""What Amazon's getVariations and searchItems offer."""

from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from brokenly.model.links import AmazonProduct
from brokenly.model.suggestions import Candidate, Origin
from brokenly.rules.amazon.api import RESOURCES, is_buyable

ITEM_RESOURCES = (*RESOURCES, "itemInfo.title", "itemInfo.byLineInfo", "itemInfo.externalIds")


class _Item(BaseModel):
    asin: str = Field(pattern=r"^[A-Z0-9]{10}$")
    title: str = Field("", validation_alias=AliasPath("itemInfo", "title", "displayValue"))
    brand: str = Field("", validation_alias=AliasPath("itemInfo", "byLineInfo", "brand", "displayValue"))
    gtin: str = Field(
        "",
        validation_alias=AliasChoices(
            *(AliasPath("itemInfo", "externalIds", kind, "displayValues", 0) for kind in ("eans", "upcs"))
        ),
    )


class _Reply(BaseModel):
    items: list[Any] = Field(
        [],
        validation_alias=AliasChoices(
            AliasPath("variationsResult", "items"), AliasPath("searchResult", "items")
        ),
    )


def buyable_items(body: bytes, store: str, origin: Origin) -> list[Candidate]:
    try:
        entries = _Reply.model_validate_json(body).items
    except ValidationError:
        return []
    return [candidate for entry in entries if (candidate := _candidate(entry, store, origin))]


def _candidate(entry: object, store: str, origin: Origin) -> Candidate | None:
    try:
        item = _Item.model_validate(entry)
        if not is_buyable(entry):
            return None
    except ValidationError:
        return None
    return Candidate(
        origin, item.title, AmazonProduct(store, item.asin).url, brand=item.brand, gtin=item.gtin
    )
