"""Whether a shop's page offers its own product, by what its structured data says."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from brokenly.model.trace import Stock
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.phrases import plain, title_parts
from brokenly.rules.landing.product_data import (
    JSON_LD,
    MICRODATA,
    RDFA,
    Product,
    json_ld_products,
    microdata_products,
    stock_named,
)
from brokenly.rules.urls.urls import bare_host, path_of, query_of, resolve

SELECTORS = (JSON_LD, MICRODATA, RDFA)


class Offer(NamedTuple):
    product: str = ""  # its name
    stock: Stock | None = None


class _Claim(IntEnum):
    """How sure it is that a product is the page's own."""

    ANOTHER_PAGE = 0
    UNKNOWN = 1
    SIMILAR_NAME = 2
    CERTAIN = 3


def _place(url: str) -> str:
    """The last part of a path, which stays the same under a collection or locale prefix."""
    last = unquote(path_of(url)).rstrip("/").rpartition("/")[2].lower()
    return f"{last}?{query_of(url)}" if last.endswith((".php", ".asp", ".aspx")) else last


def _claim(product: Product, page: HtmlPage, url: str, heading_of: Callable[[], str]) -> _Claim:
    name, parts = plain(product.name[:300]), title_parts(page.title)
    if name and (name in parts[:1] or name == plain(page.title)):
        return _Claim.CERTAIN
    own = [url, resolve(url, page.canonical) or url]
    stated = [full for given in product.urls[:50] if given[:1] not in "#?" and (full := resolve(url, given))]
    places = {_place(full) for full in stated} - {""}
    if places & set(map(_place, own)):
        return _Claim.CERTAIN
    heading = heading_of() if name else ""
    if name and (name == heading or name in parts):
        return _Claim.CERTAIN
    labels = [f" {label} " for label in (heading, *parts[:1]) if label and name]
    if any(f" {name} " in label for label in labels):
        return _Claim.SIMILAR_NAME
    if name and places and set(map(bare_host, stated)) & set(map(bare_host, own)):
        return _Claim.ANOTHER_PAGE
    if any(label in f" {name} " for label in labels):
        return _Claim.SIMILAR_NAME
    return _Claim.ANOTHER_PAGE if product.aside and name else _Claim.UNKNOWN


def _best(offers: Iterable[Stock]) -> Stock | None:
    """One size that can be bought is enough; a product is discontinued only if all of it is."""
    found = set(offers)
    return next((s for s in (Stock.IN_STOCK, Stock.OUT_OF_STOCK, Stock.DISCONTINUED) if s in found), None)


def _own_offer(products: list[Product], page: HtmlPage, url: str, at_least: _Claim) -> Offer:
    heading_of = cache(lambda: plain(page.heading))  # it needs the tree, which most pages are spared
    claims = [(_claim(product, page, url, heading_of), product) for product in products[:200]]
    strongest = max((claim for claim, _ in claims), default=_Claim.ANOTHER_PAGE)
    named = [product for claim, product in claims if claim == strongest]
    own = [product for product in named if product.offers]
    if not own and strongest >= _Claim.SIMILAR_NAME:
        # A review widget often names the product, beside a nameless block that holds the offers.
        own = [product for claim, product in claims if claim >= _Claim.UNKNOWN and not product.name]
    names = list(dict.fromkeys(product.name for product in (*own, *named) if product.name))
    if strongest == _Claim.UNKNOWN:
        names = list({product.name for product in own} - {""})
    if strongest < at_least or (strongest == _Claim.UNKNOWN and len(names) > 1):
        return Offer()
    return Offer("".join(names[:1]), _best(offer for product in own for offer in product.offers))


def read_offer(page: HtmlPage, url: str) -> Offer:
    stated = _own_offer(json_ld_products(page), page, url, _Claim.UNKNOWN)
    if stated.stock:
        return stated
    annotated = _own_offer(microdata_products(page), page, url, _Claim.UNKNOWN)
    stock = (
        annotated.stock
        or stock_named(page.meta("product:availability") or page.meta("og:availability"))
        or stock_named(page.meta("og:product:availability"))
    )
    return Offer(stated.product or annotated.product, stock)


def is_surely_buyable(page: HtmlPage, url: str) -> bool:
    """Nothing later in a page undoes this."""
    return _own_offer(json_ld_products(page), page, url, _Claim.CERTAIN).stock is Stock.IN_STOCK
