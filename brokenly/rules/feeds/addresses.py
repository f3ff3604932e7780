"""The addresses in a feed's rows, and the keys by which a link finds them."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

from brokenly.model.feeds import FeedProduct
from brokenly.model.links import Route
from brokenly.rules.affiliate.classifier import TABLE_ONLY
from brokenly.rules.feeds.columns import FORMATS
from brokenly.rules.urls.parameter_names import SHOP_PAGE_KEYS, is_tracking, may_be_tracking
from brokenly.rules.urls.parameters import with_plain_ampersands
from brokenly.rules.urls.urls import bare_host, is_web, origin_of

LONGEST_ADDRESS = 4000
_PRODUCTS = {name: re.compile(names["product"]) for name, names in FORMATS.items() if "product" in names}
_PARTS = re.compile(r"([^/]*//[^/?#]*)([^?#;]*(?:;(?!jsessionid)[^?#;]*)*)[^?#]*\??([^#]*)(#[/!].*)?", re.I)
_COLLECTION = re.compile(r"/collections/[^/]+(?=/products/)")
# Nearly every row of these networks has this form, and reading it here is much quicker than classifying.
_USUAL_WRAPPER = re.compile(
    r"https?://[^/?#]+/(?:c/\d+/\d+/\d+|click-\d+-\d+[^?#]*|link)\?(?:[^#]*?&)??(?:u|m?url)=(https?%3A%2F%2F[^&#]+)",
    re.IGNORECASE,
)
_host_at = lru_cache(maxsize=4096)(bare_host)
_is_tracking = lru_cache(maxsize=1024)(is_tracking)


class ShopPage(NamedTuple):
    place: str  # its host, its path, and any parameter that is known to name a product
    choices: dict[str, str]  # its other parameters, less those that only track

    @property
    def keys(self) -> list[str]:
        """The more exact one comes first, since some shops have all their products at one place."""
        named = [f"{name}={value}" for name, value in self.choices.items() if not may_be_tracking(name)]
        return [f"{self.place} {'&'.join(sorted(named))}", self.place] if named else [self.place]


def page_at(url: str) -> ShopPage:
    """The scheme, `www.`, a final slash, escapes and the order of parameters do not count."""
    if not (parts := _PARTS.match(with_plain_ampersands(url))):
        return ShopPage(url, {})
    origin, path, query, route = parts.groups("")
    if "/collections/" in path:
        path = _COLLECTION.sub("", path)
    place, choices = _host_at(origin) + unquote(path).rstrip("/") + route, {}
    for pair in sorted(query.split("&")) if query else ():
        name, _, value = pair.partition("=")
        name = name.lower()
        if name in SHOP_PAGE_KEYS:
            place += f"?{name}={unquote_plus(value)}"
        elif name and not _is_tracking(name):
            choices[name] = unquote_plus(value)
    return ShopPage(place, choices)


def keys_of(product: FeedProduct) -> list[str]:
    keys = page_at(product.url).keys if product.url else []
    return [*keys, product.product_id] if product.product_id else keys


def network_product(url: str) -> str:
    """The network's own ID for the product that a link leads to, such as `Awin|123`. Empty if it has none."""
    for name, pattern in _PRODUCTS.items():
        if found := pattern.search(url):
            return "|".join((name, *found.groups()))
    return ""


class Addresses:
    """Tells a shop's page from a network's link, since either column may hold either."""

    def __init__(self) -> None:
        self._is_shop: dict[str, bool] = {}  # by origin, from the first address there

    def of(self, url: str, link: str) -> tuple[str, str]:
        """The shop's page and the network's link."""
        url, link = _usable(url), _usable(link)
        page = url and self._page_behind(url)
        if link and link != url:
            page = page or self._page_behind(link)
        earning = link if link != page else ""
        return page, earning or (url if url != page else "")

    def _page_behind(self, url: str) -> str:
        origin = origin_of(url)
        if self._is_shop.get(origin):
            return url
        if usual := _USUAL_WRAPPER.match(url):
            return _usable(page := unquote(usual[1])) and self._page_behind(page)
        link = TABLE_ONLY.classify(url)
        if link and (link.route is not Route.SHORT or link.network):
            return link.destination or ""
        if len(self._is_shop) < 10_000:
            self._is_shop[origin] = True
        return url


def _usable(url: str) -> str:
    fits = len(url) <= LONGEST_ADDRESS and is_web(url) and url.isprintable()
    return with_plain_ampersands(url) if fits else ""
