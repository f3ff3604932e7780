"""A product's variants, from whichever source, and which of them a link is for."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from brokenly.model.trace import ProductIdentity, Stock
from brokenly.rules.barcodes import barcode
from brokenly.rules.urls.urls import bare_host, path_of, query_of, resolve

MOST_OFFERS = 2_500
_BARCODE_LENGTHS = (8, 12, 13, 14)
_VARIANT_KEY = re.compile(
    r"vari(?:ant|ation)e?(?:_?id)?|var|vid|sku(?:_?id)?|idsku|option_values|colou?r(?:_?(?:id|code))?|size"
    r"|attribute_.+|dwvar_.+|id_product_attribute"
)
_NAMES_NOTHING = re.compile(r"/(?:p|index\.html?)$")  # some platforms end every product's path so


class Offer(NamedTuple):
    stock: Stock
    url: str = ""  # as written: `?variant=7` will do
    identity: ProductIdentity = ProductIdentity()


class Statement(NamedTuple):
    """What one source says of the linked product."""

    stock: Stock | None = None
    is_exact: bool = False  # it speaks of the very variant that the link names
    is_mixed: bool = False  # some variants can be bought and others cannot
    is_general: bool = False  # one offer stands for the whole product
    identity: ProductIdentity = ProductIdentity()
    variant_in_stock: str | None = None


def variant_named_by(url: str) -> dict[str, str]:
    pairs = ((name.lower(), value.lower()) for name, value in parse_qsl(query_of(url)))
    return {name: value for name, value in pairs if _VARIANT_KEY.fullmatch(name)}


def place_of(url: str) -> str:
    """The last part of a path, which stays the same under a collection or locale prefix."""
    last = _NAMES_NOTHING.sub("", unquote(path_of(url)).lower().rstrip("/")).rpartition("/")[2]
    return f"{last}?{query_of(url)}" if last.endswith((".php", ".asp", ".aspx")) else last


def best(stocks: Iterable[Stock | None]) -> Stock | None:
    """One size that can be bought is enough; a product is discontinued only if all of it is."""
    found = set(stocks)
    return next((s for s in (Stock.IN_STOCK, Stock.OUT_OF_STOCK, Stock.DISCONTINUED) if s in found), None)


def _is_named(offer: Offer, wanted: dict[str, str], url: str) -> bool:
    stated = variant_named_by(resolve(url, offer.url) or "") if "?" in offer.url else {}
    if shared := stated.keys() & wanted.keys():
        return all(stated[key] == wanted[key] for key in shared)
    sku = offer.identity.sku.lower()
    return any(value == sku for key, value in wanted.items() if key.startswith(("sku", "variant")))


def _linked(offers: Sequence[Offer], url: str) -> list[Offer]:
    if wanted := variant_named_by(url):
        return [offer for offer in offers if _is_named(offer, wanted, url)]
    if len(offers) == 1 or not all(offer.url and "?" not in offer.url for offer in offers):
        return []
    here = [offer for offer in offers if place_of(resolve(url, offer.url) or "") == place_of(url)]
    return here if len(here) < len(offers) else []  # each variant has a page of its own


def _shared_identity(offers: Sequence[Offer]) -> ProductIdentity:
    """One size's barcode is not the product's."""
    identities = {offer.identity for offer in offers}
    return identities.pop() if len(identities) == 1 else ProductIdentity()


def statement_of(offers: Sequence[Offer], url: str) -> Statement:
    offers = offers[:MOST_OFFERS]
    linked = _linked(offers, url) if offers else []
    lone_variant = (
        variant_named_by(resolve(url, offers[0].url) or "") if len(offers) == 1 and offers[0].url else {}
    )
    if not linked and lone_variant.keys() & variant_named_by(url).keys():
        return Statement()  # it describes another variant, and only that
    buyable = [offer for offer in offers if offer.stock is Stock.IN_STOCK]
    stock = best(offer.stock for offer in linked or offers)
    others = (resolve(url, offer.url) for offer in buyable if offer.url and stock is not Stock.IN_STOCK)
    return Statement(
        stock,
        is_exact=bool(linked),
        is_general=len(offers) == 1 and not linked,
        is_mixed=0 < len(buyable) < len(offers),
        identity=_shared_identity(linked or offers),
        variant_in_stock=next(
            (to for to in others if to and to != url and bare_host(to) == bare_host(url)), None
        ),
    )


def identity_from(
    *, gtin: object = "", brand: object = "", sku: object = "", mpn: object = ""
) -> ProductIdentity:
    digits = re.sub("[ -]", "", _label(gtin))
    return ProductIdentity(
        digits if len(digits) in _BARCODE_LENGTHS and barcode(digits) else "",
        _label(brand),
        _label(sku),
        _label(mpn),
    )


def merged(*identities: ProductIdentity) -> ProductIdentity:
    """Each code from the first that has it."""
    names = ProductIdentity.__match_args__
    return ProductIdentity(
        **{name: next(filter(None, (getattr(i, name) for i in identities)), "") for name in names}
    )


def _label(value: object) -> str:
    if not value or type(value) not in (str, int):
        return ""
    text = " ".join("".join(c if c.isprintable() else " " for c in str(value)[:100]).split())
    return "" if text.lower() in ("null", "none", "n/a", "undefined") else text
