"""Asks Amazon's API for a product's variations, and for others like it."""

from collections.abc import Mapping

from brokenly.model.links import AmazonProduct
from brokenly.model.notices import NoticeCode, Notices
from brokenly.model.suggestions import Candidate, Origin
from brokenly.pipeline.checking.amazon_api import AmazonApi
from brokenly.rules.amazon.api import Unsettled
from brokenly.rules.suggestions.amazon_items import ITEM_RESOURCES, buyable_items
from brokenly.rules.suggestions.shop_search import queries_for

MOST_CALLS = 200  # in one job: they take a second each, and come out of the allowance that checks need


class AmazonCatalogue:
    def __init__(self, api: AmazonApi, notices: Notices) -> None:
        self._api, self._notices, self._calls_left = api, notices, MOST_CALLS

    async def variations(self, product: AmazonProduct) -> list[Candidate] | None:
        asked = {"asin": product.asin}
        return await self._ask(product.store, "getVariations", asked, Origin.AMAZON_VARIATION)

    async def search(self, store: str, name: str) -> list[Candidate] | None:
        asked = {"keywords": queries_for(name)[0], "availability": "Available", "itemCount": 10}
        return await self._ask(store, "searchItems", asked, Origin.AMAZON_SEARCH)

    async def _ask(
        self, store: str, operation: str, asked: Mapping[str, object], origin: Origin
    ) -> list[Candidate] | None:
        """None if there was no answer."""
        if not self._calls_left:
            message = f"Amazon's API was asked {MOST_CALLS} times, about the costliest problems only."
            self._notices.add(NoticeCode.AMAZON_NOT_SEARCHED, message)
            return None
        self._calls_left -= 1
        body = await self._api.browse(store, operation, {**asked, "resources": ITEM_RESOURCES})
        if isinstance(body, Unsettled):
            self._notices.add(
                NoticeCode.AMAZON_NOT_SEARCHED, f"Amazon's API gave no suggestions for {store} ({body})."
            )
            return None
        return buyable_items(body, store, origin)
