"""Asks Amazon's API for a product's variations, and for others like it."""

from collections.abc import Mapping

from brokenly.model.links import AmazonProduct
from brokenly.model.suggestions import Candidate, Origin
from brokenly.pipeline.checking.amazon_api import AmazonApi
from brokenly.rules.suggestions.amazon_items import ITEM_RESOURCES, buyable_items
from brokenly.rules.suggestions.shop_search import queries_for

MOST_CALLS = 200  # in one job: they take a second each, and come out of the allowance that checks need


class AmazonCatalogue:
    def __init__(self, api: AmazonApi) -> None:
        self._api, self._calls_left = api, MOST_CALLS

    @property
    def is_left_alone(self) -> bool:
        return not self._calls_left

    async def variations(self, product: AmazonProduct) -> list[Candidate]:
        asked = {"asin": product.asin}
        return await self._ask(product.store, "getVariations", asked, Origin.AMAZON_VARIATION)

    async def search(self, store: str, name: str) -> list[Candidate]:
        asked = {"keywords": queries_for(name)[0], "availability": "Available", "itemCount": 10}
        return await self._ask(store, "searchItems", asked, Origin.AMAZON_SEARCH)

    async def _ask(self, store: str, operation: str, asked: Mapping[str, object], origin: Origin) -> list[Candidate]:
        if not self._calls_left:
            return []
        self._calls_left -= 1
        body = await self._api.browse(store, operation, {**asked, "resources": ITEM_RESOURCES})
        return buyable_items(body, store, origin) if body else []
