"""Readers of the data that platforms embed for their own scripts. Each finds nothing on another's page."""

import html
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import urlencode

from brokenly.model.trace import Stock
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.landing.offers import MOST_OFFERS, Offer, identity_from, place_of, variant_named_by
from brokenly.rules.urls.urls import path_of

_DECODER = json.JSONDecoder(strict=False)
_LONGEST_VALUE = 2_000_000
_MOST_LISTS = 40
_QUOTE = rb'(?:"|&quot;|&#34;)'
_VARIANTS = re.compile(rb"variants%b\s*:\s*(?=\[)" % _QUOTE)
_HANDLE = re.compile(rb'handle%b\s*:\s*%b([^"&]{1,255})' % (_QUOTE, _QUOTE))
_BARE_VARIANTS = re.compile(rb'>\s*(?=\[\s*\{\s*"id"\s*:\s*\d{6})')


def _value_at(markup: bytes, start: int) -> Any:
    """The JSON that starts there, in a script or escaped in an attribute."""
    is_escaped = re.match(rb"[\[{\s]*&", markup[start : start + 40]) is not None
    end = markup.find(b'"' if is_escaped else b"</script", start, start + _LONGEST_VALUE)
    text = markup[start : end if end > 0 else start + _LONGEST_VALUE].decode(errors="replace")
    try:
        return _DECODER.raw_decode(html.unescape(text) if is_escaped else text)[0]
    except (ValueError, RecursionError):
        return None


def _value_after(page: HtmlPage, marker: bytes, lead: bytes = rb"\s*=\s*") -> Any:
    first = page.markup.find(marker)
    found = first >= 0 and re.compile(re.escape(marker) + lead + rb"(?=[\[{])").search(page.markup, first)
    return _value_at(page.markup, found.end()) if found else None


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value[:MOST_OFFERS] if isinstance(item, dict)] if isinstance(value, list) else []


def _stock(can_be_bought: object) -> Stock:
    return Stock.IN_STOCK if can_be_bought else Stock.OUT_OF_STOCK


def _flagged(flag: object, **codes: object) -> list[Offer]:
    return [Offer(_stock(flag), identity=identity_from(**codes))] if isinstance(flag, bool) else []


def _shopify_lists(page: HtmlPage, handles: set[str], own_ids: set[str]) -> Iterator[list[dict[str, Any]]]:
    """Other products' variants are often there too. Its own are known by their ids, or else by handle."""
    markup, previous = page.markup, 0
    for found in islice(_VARIANTS.finditer(markup), _MOST_LISTS):
        named = {
            name.decode(errors="replace") for name in _HANDLE.findall(markup, previous, found.start())[-1:]
        }
        previous = found.end()
        first_id = re.search(rb"\d{6,}", markup[previous : previous + 80])
        if (first_id and first_id[0].decode() in own_ids) if own_ids else named & handles:
            yield _objects(_value_at(markup, previous))
    for found in islice(_BARE_VARIANTS.finditer(markup), _MOST_LISTS) if own_ids else ():
        variants = _objects(_value_at(markup, found.end()))
        if {str(variant.get("id")) for variant in variants} == own_ids:
            yield variants


def shopify(page: HtmlPage, url: str) -> list[Offer]:
    handles = {place_of(own) for own in (url, page.canonical) if "/products/" in own}
    own = _at(_value_after(page, b"var meta"), "product")  # Shopify adds this to every theme
    own_ids = {str(variant.get("id")) for variant in _objects(_at(own, "variants"))}
    if not (handles or own_ids):
        return []
    for variants in _shopify_lists(page, handles, own_ids):
        if len(variants) >= max(len(own_ids), 1) and all(
            isinstance(v.get("available"), bool) for v in variants
        ):
            return [
                Offer(
                    _stock(variant["available"]),
                    f"?variant={variant.get('id')}",
                    identity_from(
                        gtin=variant.get("barcode"), sku=variant.get("sku"), brand=_at(own, "vendor")
                    ),
                )
                for variant in variants
            ]
    return _shopify_options(page, own_ids)


def _shopify_options(page: HtmlPage, own_ids: set[str]) -> list[Offer]:
    """Some themes hang each variant's state on its option."""
    options = page.tree.xpath("//option[@data-variant-available or @data-available]") if own_ids else []
    flags = {
        option.get("value"): option.get("data-variant-available") or option.get("data-available")
        for option in (found.root for found in options)
    }
    if not own_ids or not all(flags.get(own) in ("true", "false") for own in own_ids):
        return []
    return [Offer(_stock(flags[own] == "true"), f"?variant={own}") for own in sorted(own_ids)]


def woocommerce(page: HtmlPage, url: str) -> list[Offer]:
    if b"type-product" not in page.markup and b"data-product_variations" not in page.markup:
        return []
    post = re.search(r"\bpostid-(\d+)", page.body_names)
    if not post and re.search(r"\b(?:archive|home|blog|page)\b", page.body_names):
        return []
    own = post[1] if post else ""
    forms = page.tree.xpath(
        "//form[not($own) or @data-product_id = $own]/@data-product_variations", own=own
    ).getall()
    offers = [
        Offer(
            _stock(variation["is_in_stock"]),
            "?" + urlencode(_chosen(variation) | {"variation_id": variation.get("variation_id")}),
            identity_from(sku=variation.get("sku")),
        )
        for form in (forms[:1] if own or len(forms) == 1 else [])
        for variation in _objects(_value_at(form.encode(), 0))
        if isinstance(variation.get("is_in_stock"), bool)
    ]
    if offers:
        return offers
    boxes = "//div[starts-with(@id, 'product-') and contains(@class, 'type-product')]"
    classes = (
        page.tree.xpath(f"{boxes}[not($own) or @id = concat('product-', $own)]/@class", own=own)
        .get("")
        .split()
    )
    states = {"instock": True, "onbackorder": True, "outofstock": False}
    # A group, or a product sold elsewhere, has a state that nobody keeps up, and a variant has its own.
    if {"product-type-external", "product-type-grouped"} & set(classes) or (
        variant_named_by(url) and "outofstock" not in classes
    ):
        return []
    return _flagged(next((states[name] for name in classes if name in states), None))


def _chosen(variation: dict[str, Any]) -> dict[str, Any]:
    attributes = variation.get("attributes")
    return (
        {name: value for name, value in attributes.items() if value} if isinstance(attributes, dict) else {}
    )


def bigcommerce(page: HtmlPage, url: str) -> list[Offer]:
    product = _at(_value_after(page, b"BCData"), "product_attributes")
    in_stock = _at(product, "instock")
    if in_stock and _at(product, "purchasable") is False:  # it may be sold by telephone
        return []
    if in_stock is False and _at(product, "in_stock_attributes") and not variant_named_by(url):
        in_stock = True  # only the option that is chosen at first has run out
    codes = {name: _at(product, name) for name in ("sku", "mpn")}
    return _flagged(in_stock, gtin=_at(product, "gtin") or _at(product, "upc"), **codes)


def prestashop(page: HtmlPage, url: str) -> list[Offer]:
    if b"product-details" not in page.markup:
        return []
    product = _value_at(page.tree.xpath("//*[@id = 'product-details']/@data-product").get("").encode(), 0)
    state = _at(product, "availability")
    if state not in ("available", "in_stock", "last_remaining_items", "unavailable"):
        return []
    can_be_ordered = state != "unavailable" or _at(product, "allow_oosp") in (1, "1")
    if not can_be_ordered and _at(product, "quantity_all_versions") not in (None, 0, "0"):
        return []  # another combination is in stock
    return _flagged(can_be_ordered, gtin=_at(product, "ean13"), sku=_at(product, "reference"))


def squarespace(page: HtmlPage, url: str) -> list[Offer]:
    variants = _objects(_at(_value_after(page, b"SQUARESPACE_CONTEXT"), "product", "variants"))
    return [
        Offer(
            _stock(stock.get("unlimited") or stock.get("quantity")),
            identity=identity_from(sku=variant.get("sku")),
        )
        for variant in variants
        if isinstance(stock := variant.get("stock"), dict)
    ]


def wix(page: HtmlPage, url: str) -> list[Offer]:
    if "/product-page/" not in path_of(url):
        return []
    apps = _at(_value_after(page, b'id="wix-warmup-data"', rb"[^>]{0,200}>\s*"), "appsWarmupData")
    for app in apps.values() if isinstance(apps, dict) else ():
        for key, value in app.items() if isinstance(app, dict) else ():
            if key.startswith("productPage_") and key.lower().endswith(f"_{place_of(url)}"):
                product = _at(value, "catalog", "product")
                ahead = _at(product, "inventory", "availableForPreOrder") is True
                return _flagged(
                    ahead or _at(product, "isInStock"), sku=_at(product, "sku"), brand=_at(product, "brand")
                )
    return []


def walmart(page: HtmlPage, url: str) -> list[Offer]:
    if b'"usItemId"' not in page.markup:
        return []
    data = _value_after(page, b'id="__NEXT_DATA__"', rb"[^>]{0,200}>\s*")
    product = _at(data, "props", "pageProps", "initialData", "data", "product")
    status = _at(product, "availabilityStatus")
    flag = status == "IN_STOCK" if status in ("IN_STOCK", "OUT_OF_STOCK") else None
    return _flagged(flag, gtin=_at(product, "upc"), brand=_at(product, "brand"), mpn=_at(product, "model"))


def newegg(page: HtmlPage, url: str) -> list[Offer]:
    return _flagged(_at(_value_after(page, b"window.__initialState__"), "ItemDetail", "Instock"))
