"""What a page's structured data says of the page's own product, as against its neighbours."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from brokenly.model.trace import ProductIdentity, Stock
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.phrases import plain, title_parts
from brokenly.rules.landing.offers import Statement, merged, place_of, statement_of, variant_named_by
from brokenly.rules.landing.product_data import Product, json_ld_products, microdata_products, stock_named
from brokenly.rules.urls.urls import bare_host, resolve

_METAS = ("product:availability", "og:availability", "og:product:availability")


class OwnData(NamedTuple):
    name: str = ""
    statement: Statement = Statement()
    identity: ProductIdentity = ProductIdentity()
    is_certain: bool = False  # that the page is this product's
    is_surely_buyable: bool = False  # no data further down could change any of this


class _Ownership(IntEnum):
    """How sure it is that a product is the page's own."""

    ANOTHER_PAGE = 0
    UNKNOWN = 1
    SIMILAR_NAME = 2
    CERTAIN = 3


def _ownership_of(product: Product, page: HtmlPage, url: str, heading_of: Callable[[], str]) -> _Ownership:
    name, parts = plain(product.name[:300]), title_parts(page.title)
    if name and (name in parts[:1] or name == plain(page.title)):
        return _Ownership.CERTAIN
    own = [url, resolve(url, page.canonical) or url]
    stated = [full for given in product.urls[:50] if given[:1] not in "#?" and (full := resolve(url, given))]
    places = {place_of(full) for full in stated} - {""}
    if places & set(map(place_of, own)):
        return _Ownership.CERTAIN
    heading = heading_of() if name else ""
    if name and (name == heading or name in parts):
        return _Ownership.CERTAIN
    labels = [f" {label} " for label in (heading, *parts[:1]) if label and name]
    if any(f" {name} " in label for label in labels):
        return _Ownership.SIMILAR_NAME
    if name and places and set(map(bare_host, stated)) & set(map(bare_host, own)):
        return _Ownership.ANOTHER_PAGE
    if any(label in f" {name} " for label in labels):
        return _Ownership.SIMILAR_NAME
    return _Ownership.ANOTHER_PAGE if product.aside and name else _Ownership.UNKNOWN


def _own(products: list[Product], page: HtmlPage, url: str) -> OwnData:
    heading_of = cache(lambda: plain(page.heading))  # it needs the tree, which most pages are spared
    rated = []
    for product in products[:200]:
        rated.append((ownership := _ownership_of(product, page, url, heading_of), product))
        statement = statement_of(product.offers, url) if ownership is _Ownership.CERTAIN else Statement()
        if statement.stock is Stock.IN_STOCK and (statement.is_exact or not variant_named_by(url)):
            return OwnData(product.name, statement, product.identity, is_certain=True, is_surely_buyable=True)
    strongest = max((ownership for ownership, _ in rated), default=_Ownership.ANOTHER_PAGE)
    named = [product for ownership, product in rated if ownership == strongest]
    own = [product for product in named if product.offers]
    if not own and strongest >= _Ownership.SIMILAR_NAME:
        # A review widget often names the product, beside a nameless block that holds the offers.
        own = [
            product for ownership, product in rated if ownership >= _Ownership.UNKNOWN and not product.name
        ]
    names = list(dict.fromkeys(product.name for product in (*own, *named) if product.name))
    if strongest == _Ownership.UNKNOWN:
        names = list({product.name for product in own} - {""})
    if strongest == _Ownership.ANOTHER_PAGE or (strongest == _Ownership.UNKNOWN and len(names) > 1):
        return OwnData()
    statement = statement_of([offer for product in own for offer in product.offers], url)
    kin = (product for ownership, product in rated if ownership is _Ownership.SIMILAR_NAME)
    if statement.stock is not Stock.IN_STOCK and not statement.is_exact and any(map(_is_on_sale, kin)):
        statement = Statement(identity=statement.identity)  # it may be another size, or only an accessory
    return OwnData(
        "".join(names[:1]),
        statement,
        merged(*(product.identity for product in (*own, *named) if product.name in ("", *names[:1]))),
        is_certain=strongest == _Ownership.CERTAIN,
    )


def _is_on_sale(product: Product) -> bool:
    return not product.aside and any(offer.stock is Stock.IN_STOCK for offer in product.offers)


def stated_in_json_ld(page: HtmlPage, url: str) -> OwnData:
    return _own(json_ld_products(page), page, url)


def stated_in_markup(page: HtmlPage, url: str, known: OwnData) -> OwnData:
    """Microdata, RDFa and Open Graph, added to what is `known` from JSON-LD."""
    annotated = _own(microdata_products(page), page, url)
    in_metas = next(filter(None, (stock_named(page.meta(name)) for name in _METAS)), None)
    return OwnData(
        known.name or annotated.name,
        annotated.statement if annotated.statement.stock else Statement(in_metas),
        merged(known.identity, annotated.identity),
        is_certain=known.is_certain or annotated.is_certain,
    )
