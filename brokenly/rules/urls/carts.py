"""Addresses that fill a cart, and the product pages that can be asked for in their place."""

import re
from functools import lru_cache

from brokenly.model.links import AmazonProduct
from brokenly.rules.affiliate.networks import network_at
from brokenly.rules.amazon.urls import amazon_store
from brokenly.rules.urls.page_kinds import is_product
from brokenly.rules.urls.parameters import (
    decoded,
    pairs_in,
    parameters_of,
    with_plain_ampersands,
    without_parameters,
)
from brokenly.rules.urls.urls import RECENT_URLS, origin_of, path_of, query_of

_AMAZON_CART = re.compile(
    r"(?:/-/\w+)?/(?:gp/(?:aws/cart/add|item-dispatch|product/handle-buy-box|add-to-cart)"
    r"|associates/addtocart|cart/add|exec/obidos/dt/assoc/handle-buy-box)",
    re.IGNORECASE,
)
_ASIN_NAME = re.compile(r"asin(?:\.\d+)?")
_ASIN = re.compile(r"[0-9A-Z]{10}")
_SHOPIFY_CART = re.compile(
    r"(?:/[a-z]{2}(?:-[a-z]{2})?)?/cart/(?:add(?:\.js)?|(\d+:\d+[\d:,]*))/?", re.IGNORECASE
)
_SHOPIFY_ID_NAME = re.compile(r"id(?:\[\])?|items\[\d*\]\[id\]")
_ADDING_PATH = re.compile(
    r"/(?:(?:cart|basket)/add(?:[-_]?(?:item|product)s?)?|(?:cart-)?add[-_]?to[-_]?(?:cart|basket|bag)"
    r"|cart-addproduct|line-item/add)(?:\.\w{2,4})?(?:/|$)",
    re.IGNORECASE,
)
_ADDING_NAME = re.compile(r"add[-_]?to[-_]?(?:cart|basket)")
_ACTION_NAMES = ("a", "action", "edd_action", "route")
_WOO_CHOICE = re.compile(r"attribute_|variation_id$")
_WOO_PAGE = re.compile(r"/(?:cart|checkout|basket|shop)/?$")
_LOOK_UP = re.compile(r"/variants/\d+$|/\?post_type=product&p=\d+$")


@lru_cache(maxsize=RECENT_URLS)
def fills_cart(url: str) -> bool:
    path = decoded(path_of(url))
    if amazon_store(url):
        return _AMAZON_CART.match(path) is not None
    parameters = parameters_of(url)
    actions = [parameters[name].lower() for name in _ACTION_NAMES if name in parameters]
    at_cart = "cart" in path.lower().rpartition("/")[2] or parameters.get("controller") == "cart"
    adds = (
        _SHOPIFY_CART.fullmatch(path)
        or _ADDING_PATH.search(path)
        or any(map(_ADDING_NAME.fullmatch, (*parameters, *actions)))
        or "checkout/cart/add" in actions
        or (at_cart and ("add" in actions or "add" in parameters))
    )
    # A network's address may quote the shop's, and only passes the visitor on to it.
    return bool(adds) and not network_at(url)


def cart_products(url: str) -> list[str]:
    """The pages of what an add-to-cart link holds. Empty if that cannot be told."""
    parameters, origin, path = parameters_of(url), origin_of(url), decoded(path_of(url))
    if store := amazon_store(url):
        asins = (value.strip().upper() for name, value in parameters.items() if _ASIN_NAME.fullmatch(name))
        return sorted({AmazonProduct(store, asin).url for asin in asins if _ASIN.fullmatch(asin)})
    if shopify := _SHOPIFY_CART.fullmatch(path):
        pairs = pairs_in(query_of(with_plain_ampersands(url)))
        named = [value for name, value in pairs if _SHOPIFY_ID_NAME.fullmatch(decoded(name).lower())]
        variants = re.findall(r"(\d+):", shopify[1]) if shopify[1] else named
        return sorted({f"{origin}/variants/{variant}" for variant in variants if variant.isdecimal()})
    if "add-to-cart" not in parameters:
        return []
    if is_product(url):
        page = without_parameters(url, {name for name in parameters if not _WOO_CHOICE.match(name)})
        return [] if fills_cart(page) else [page]
    folder = _WOO_PAGE.sub("", path) if _WOO_PAGE.search(path) else ""
    ids = (item.partition(":")[0] for item in parameters["add-to-cart"].split(","))
    pages = {f"{origin}{folder}/?post_type=product&p={number}" for number in ids if number.isdecimal()}
    return sorted(page for page in pages if not fills_cart(page))


def is_look_up(page: str) -> bool:
    """Whether one of `cart_products` asks for a product by its number, which not every shop answers."""
    return _LOOK_UP.search(page) is not None
