"""How to ask a Shopify or WooCommerce shop's own search, and what its answer offers."""

import html
import re
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import urlencode

from pydantic import AliasChoices, AliasPath, BaseModel, Field, RootModel, ValidationError

from brokenly.model.suggestions import Candidate, Origin
from brokenly.rules.suggestions.titles import read_title
from brokenly.rules.urls import urls
from brokenly.rules.urls.page_kinds import shop_of
from brokenly.rules.urls.parameters import without_parameters

_LOCALE = re.compile(r"/[a-z]{2}(?:-[a-z]{2})?(?=/(?:products|collections)/)", re.IGNORECASE)
_MARKS_OF_A_SEARCH = frozenset({"_pos", "_psq", "_ss", "_v", "_sid", "_psid", "_fid"})
_MOST_WORDS = 8


class _Found(BaseModel):
    title: str = Field(validation_alias=AliasChoices("title", "name"))
    url: str = Field(validation_alias=AliasChoices("url", "permalink"))
    in_stock: bool = Field(validation_alias=AliasChoices("available", "is_in_stock"))
    is_purchasable: bool = True
    vendor: str | None = None


class _ShopifyReply(BaseModel):
    root: list[Any] = Field(validation_alias=AliasPath("resources", "results", "products"))


class ShopSearch(NamedTuple):
    address: Callable[[str, str], str]  # from a page of the shop, and the words
    reply: type[_ShopifyReply] | type[RootModel[list[Any]]]

    def read(self, url: str, body: bytes) -> list[Candidate] | None:
        """What is in stock. None if the shop has no such search."""
        try:
            entries = self.reply.model_validate_json(body).root
        except ValidationError:
            return None
        return [candidate for entry in entries if (candidate := _candidate(url, entry))]


def _candidate(url: str, entry: object) -> Candidate | None:
    try:
        found = _Found.model_validate(entry)
    except ValidationError:
        return None
    page = without_parameters(urls.resolve(url, found.url) or "", _MARKS_OF_A_SEARCH)
    if not (found.in_stock and found.is_purchasable and urls.is_web(page) and shop_of(page) == shop_of(url)):
        return None
    return Candidate(Origin.SHOP, html.unescape(found.title), page, brand=found.vendor or "")


def _shopify(page: str, words: str) -> str:
    locale = _LOCALE.match(urls.path_of(page))
    query = {"q": words, "resources[type]": "product", "resources[limit]": "10"}
    query["resources[options][unavailable_products]"] = "hide"
    return f"{urls.origin_of(page)}{locale[0] if locale else ''}/search/suggest.json?{urlencode(query)}"


def _woocommerce(page: str, words: str) -> str:
    query = {"search": words, "stock_status": "instock"}
    return f"{urls.origin_of(page)}/wp-json/wc/store/v1/products?{urlencode(query)}"


SHOPIFY, WOOCOMMERCE = ShopSearch(_shopify, _ShopifyReply), ShopSearch(_woocommerce, RootModel[list[Any]])


def searches_to_try(page: str) -> list[ShopSearch]:
    """Shopify's products are always under /products/, while WooCommerce's may be anywhere."""
    return [SHOPIFY, WOOCOMMERCE] if "/products/" in urls.path_of(page) else [WOOCOMMERCE]


def queries_for(name: str) -> list[str]:
    """Each is wider than the last, since a shop's search wants every word."""
    words, title = [word for word in name.split() if any(map(str.isalnum, word))], read_title(name)
    queries = (" ".join(words[:_MOST_WORDS]), " ".join(words[:2]), title.kind)
    return list({query.casefold(): query for query in reversed(queries) if query}.values())[::-1]
