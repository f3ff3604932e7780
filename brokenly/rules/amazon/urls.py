"""What the address of an Amazon page says: its store, its product and its tag."""

import re
from functools import lru_cache

from brokenly.model.links import AmazonProduct
from brokenly.rules.urls.parameters import embedded_address, parameters_of, without_parameters
from brokenly.rules.urls.urls import RECENT_URLS, host_of, origin_of, path_of

_COUNTRIES_BY_TAG_SUFFIX = {
    "20": "com ca com.mx com.br",
    "21": "co.uk de fr it es nl se pl com.be ie com.tr in ae sa eg",
    "22": "co.jp com.au sg",
    "23": "cn",
    None: "co.za",
}
_TAG_SUFFIXES = {
    f"amazon.{country}": suffix
    for suffix, countries in _COUNTRIES_BY_TAG_SUFFIX.items()
    for country in countries.split()
}
_ALIASES = {"amzn.com": "amazon.com", "amazon.jp": "amazon.co.jp", "amazon.at": "amazon.de"}
_STORES = {
    prefix + domain: _ALIASES.get(domain, domain)
    for domain in (*_TAG_SUFFIXES, *_ALIASES)
    for prefix in ("", "www.", "smile.", "m.", "us.")
}
_ASIN = r"(B[0-9A-Z]{9}|[0-9]{9}[0-9X])(?![0-9A-Z])"
_PRODUCT = re.compile(
    r"/(?:dp(?:/product)?|gp/(?:product(?:/glance)?|aw/d|offer-listing)|d(?:/[^/]+){0,2}"
    rf"|(?:exec/obidos|o)/(?:ASIN|ISBN|tg/detail/-))[/=]{_ASIN}",
    re.IGNORECASE,
)
_BARE_PRODUCT = re.compile(rf"/((?=\w*\d){_ASIN})/?$", re.IGNORECASE)
_PATH_TAG = re.compile(
    r"(/(?:exec/obidos|o)/(?:ASIN/|ISBN=|tg/detail/-/)\w{10}(?:/ref=[^/?#]*)?"
    r"|/exec/obidos/redirect-home|/(?:dp|gp/product)/\w{10}/(?:ref=)?nosim)"
    r"/([\w.-]+-2\d|(?!nosim\b)[a-z][a-z0-9]{3,})(?=[/?#]|$)",
    re.IGNORECASE,
)
_TAG_NAMES = ("tag", "associatetag")
_TRACKING = frozenset({*_TAG_NAMES, "linkcode", "linkid", "ascsubtag", "camp", "creative", "creativeasin"})
_ATTRIBUTION = frozenset({"maas", "ref_", "aa_campaignid", "aa_adgroupid", "aa_creativeid"})
_OLD_ID = re.compile(r"(?!(?:your|my)_?(?:tag|id|aff)|(?:undefined|null|none|x+)$)[a-z][a-z0-9]{3,}")
# Copied from one of Amazon's own search adverts, these pay no publisher.
_ADVERT_TAG = re.compile(r"(?:goog|ms|bing|yah)[a-z]*hydr|hydr[a-z]*(?:sms|bk|mrn)|^googshop", re.IGNORECASE)


def is_amazon_host(host: str) -> bool:
    return host in _STORES


@lru_cache(maxsize=RECENT_URLS)
def amazon_store(url: str) -> str | None:
    """The storefront that `url` is on, such as "amazon.co.uk"."""
    return _STORES.get(host_of(url))


@lru_cache(maxsize=RECENT_URLS)
def amazon_product(url: str) -> AmazonProduct | None:
    url = forwarded_to(url) or url
    if not (store := amazon_store(url)):
        return None
    path = path_of(url)
    found = _PRODUCT.search(path) or _BARE_PRODUCT.match(path)
    return AmazonProduct(store, found[1].upper()) if found else None


def forwarded_to(url: str) -> str | None:
    """The storefront page that an old-style `/gp/redirect.html` or `/exec/obidos/redirect` link leads to."""
    if "redirect" not in path_of(url) or not amazon_store(url):
        return None
    given = parameters_of(url)
    named = given.get("location") or given.get("path", "")
    target = embedded_address(named)
    if not target and "path" in given:
        target = f"{origin_of(url)}/exec/obidos/{named.lstrip('/')}"
        return target if _PRODUCT.search(target) else None
    return target if target and amazon_store(target) else None


@lru_cache(maxsize=RECENT_URLS)
def amazon_tag(url: str) -> str | None:
    """The Associates tag in a storefront URL."""
    if not amazon_store(url):
        return None
    parameters = parameters_of(url)
    for name in _TAG_NAMES:
        if tag := parameters.get(name, "").strip():
            return None if _ADVERT_TAG.match(tag) or tag.lower() == "maas" else tag
    in_path = _PATH_TAG.search(path_of(url))
    return in_path[2] if in_path else None


def is_attribution(url: str) -> bool:
    """Amazon Attribution credits a seller's campaign, named in `maas`. Its `tag=maas` is nobody's ID."""
    given = parameters_of(url)
    return amazon_store(url) is not None and ("maas" in given or given.get("tag", "").lower() == "maas")


def is_old_id(tag: str) -> bool:
    """The first Associates IDs had no suffix such as -20."""
    return _OLD_ID.fullmatch(tag) is not None


def without_tag(url: str) -> str:
    if not amazon_store(url):
        return url
    names = _TRACKING | _ATTRIBUTION if is_attribution(url) else _TRACKING
    return _PATH_TAG.sub(r"\1", without_parameters(url, names))


def tag_fits_store(tag: str, store: str) -> bool | None:
    """Whether the tag is from the store's region. Stores in one region share a suffix."""
    _, dash, suffix = tag.rpartition("-")
    expected = _TAG_SUFFIXES.get(store)
    if not dash or expected is None or suffix not in _COUNTRIES_BY_TAG_SUFFIX:
        return None
    return suffix == expected
