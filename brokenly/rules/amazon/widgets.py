"""The product frames and pictures that Amazon's SiteStripe used to serve."""

import re
from typing import NamedTuple

from brokenly.model.links import AmazonProduct
from brokenly.rules.urls.parameters import parameters_of

_WIDGET = re.compile(
    r"https?://(?:ws|rcm)[\w-]*\.(?:amazon-adsystem|assoc-amazon|amazon)\.(?P<country>[a-z.]+)"
    r"/(?:widgets/q|e/cm)\?",
    re.IGNORECASE,
)
_ASIN = re.compile(r"[0-9A-Z]{10}\b")
# By `region` or `MarketPlace`, and in the oldest frames by the number in `o`.
_COUNTRIES = {
    name: country
    for country, names in {
        "com": "us 1",
        "co.uk": "gb uk 2",
        "de": "de 3",
        "fr": "fr 8",
        "co.jp": "jp 9",
        "ca": "ca 15",
        "it": "it 29",
        "es": "es 30",
        "in": "in 31",
        "com.br": "br",
        "com.mx": "mx",
        "com.au": "au",
    }.items()
    for name in names.split()
}


class RetiredWidget(NamedTuple):
    product: AmazonProduct
    is_picture: bool


def retired_widget(url: str) -> RetiredWidget | None:
    if not (widget := _WIDGET.match(url)):
        return None
    given = parameters_of(url)
    if not (asin := _ASIN.match((given.get("asins") or given.get("asin", "")).upper())):
        return None
    named = (_COUNTRIES.get(given.get(name, "").lower()) for name in ("region", "marketplace", "o"))
    host_country = widget["country"].lower()
    country = next(filter(None, named), _COUNTRIES.get(host_country, host_country))
    return RetiredWidget(AmazonProduct(f"amazon.{country}", asin[0]), is_picture="asins" not in given)
