"""Whether a shop's page offers its own product, by what its structured data says."""

from collections.abc import Iterable
from enum import IntEnum
from urllib.parse import unquote

from brokenly.model.trace import Stock
from brokenly.rules.html.page_source import PageSource
from brokenly.rules.html.phrases import plain, title_parts
from brokenly.rules.landing.product_data import (
    JSON_LD,
    Product,
    json_ld_products,
    microdata_products,
    stock_named,
)
from brokenly.rules.urls.urls import bare_host, path_of, query_of, resolve

_MOST_WATCHED_BLOCKS = 12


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


def _claim(product: Product, page: PageSource, url: str) -> _Claim:
    name, parts = plain(product.name[:300]), title_parts(page.title)
    if name and (name in parts[:1] or name == plain(page.title)):
        return _Claim.CERTAIN
    own = [url, resolve(url, page.canonical) or url]
    stated = [full for given in product.urls[:50] if given[:1] not in "#?" and (full := resolve(url, given))]
    places = {_place(full) for full in stated} - {""}
    if places & set(map(_place, own)):
        return _Claim.CERTAIN
    heading = plain(page.heading) if name else ""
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


def _own_stock(products: list[Product], page: PageSource, url: str, at_least: _Claim) -> Stock | None:
    if not any(product.offers for product in products):
        return None
    claims = [(_claim(product, page, url), product) for product in products[:200]]
    strongest = max(claim for claim, _ in claims)
    own = [product for claim, product in claims if claim == strongest and product.offers]
    if not own and strongest >= _Claim.SIMILAR_NAME:
        # A review widget often names the product, beside a nameless block that holds the offers.
        own = [product for claim, product in claims if claim >= _Claim.UNKNOWN and not product.name]
    if strongest < at_least or (strongest == _Claim.UNKNOWN and len({p.name for p in own} - {""}) > 1):
        return None
    return _best(offer for product in own for offer in product.offers)


def read_stock(page: PageSource, url: str) -> Stock | None:
    return (
        _own_stock(json_ld_products(page), page, url, _Claim.UNKNOWN)
        or _own_stock(microdata_products(page), page, url, _Claim.UNKNOWN)
        or stock_named(page.meta("product:availability") or page.meta("og:availability"))
        or stock_named(page.meta("og:product:availability"))
    )


class OfferWatch:
    """Tells when a growing page has said that its product can be bought, which nothing later undoes."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._scanned = 0
        self._in_block = False
        self._block_start = 0
        self._readings = 0

    def has_enough(self, body: bytearray) -> bool:
        has_offer = False
        while self._readings < _MOST_WATCHED_BLOCKS:
            marker = b"</script" if self._in_block else JSON_LD
            at = body.find(marker, self._scanned)
            if at < 0:
                self._scanned = max(self._scanned, len(body) - len(marker))
                break
            if self._in_block:
                has_offer = has_offer or body.find(b"vailability", self._block_start, at) >= 0
            self._in_block, self._scanned, self._block_start = not self._in_block, at + len(marker), at
        if not has_offer:
            return False
        self._readings += 1
        page = PageSource(bytes(body))
        return _own_stock(json_ld_products(page), page, self._url, _Claim.CERTAIN) is Stock.IN_STOCK
