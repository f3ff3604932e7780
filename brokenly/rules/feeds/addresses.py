"""The keys by which a link finds its row."""

import re

from brokenly.rules.feeds.columns import FORMATS
from brokenly.rules.urls.canonical import without_tracking

_PRODUCTS = {name: re.compile(names["product"]) for name, names in FORMATS.items() if "product" in names}


def network_product(url: str) -> str:
    """The network's own ID for the product that a link leads to, such as `Awin|123`. Empty if it has none."""
    for name, pattern in _PRODUCTS.items():
        if found := pattern.search(url):
            return "|".join((name, *found.groups()))
    return ""


def page_key(url: str) -> str:
    return without_tracking(url)
