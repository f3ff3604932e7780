"""A link that ends on another page than its own: has its product moved there, or gone?"""

import re
from urllib.parse import parse_qsl, unquote

from brokenly.model.trace import Landing, Stock
from brokenly.rules.amazon.urls import amazon_product
from brokenly.rules.html.phrases import plain
from brokenly.rules.urls import page_kinds as kinds
from brokenly.rules.urls.urls import bare_host, path_of, query_of
from brokenly.rules.word_sets import word_set

_NAMES_NOTHING = word_set("""the and for with html htm php aspx jsp index product products item items
    detail details shop store""")
_MOST_CATEGORY_WORDS = 4
_ENDS_IN_A_NUMBER = re.compile(r"(?<!\d)(?!(?:19|20)\d\d$)\d{4,}$")  # that is no year
_ITEM_NUMBER = re.compile(r"\d{5}")
# What a referral or vanity address turns into.
_REWARDS = word_set("promo promocode promo_code coupon coupon_code discount discount_code referral invite")
_REFERRERS = word_set("ref referrer via aff affiliate partner code utm_source utm_campaign utm_content")
_COMES_NEXT = re.compile(r"return|next$|continue")
_GROUPS = re.compile(r"/(?:brands?|city|region|country|destinations?)/", re.IGNORECASE)
_SHORTEST_BRAND = 4  # a shorter name turns up inside other words


def is_at_home(meant: str, home: str, landing: Landing) -> bool:
    """Whether a homepage is where the link should end."""
    if kinds.is_homepage(meant) or kinds.is_own_site_of(home, meant):
        return True
    if kinds.is_product(meant):  # a shop of one product may sell it there
        name = _name_of(meant)
        return landing.stock is Stock.IN_STOCK and len(name) > 1 and name == _words(landing.product)
    code, gained = kinds.last_segment(meant), set(_pairs_in(home)) - set(_pairs_in(meant))
    return any(name in _REWARDS or (name in _REFERRERS and value == code) for name, value in gained)


def will_pass_on(meant: str, home: str) -> bool:
    """As a choice of country does, that keeps the address which was asked for."""
    path = unquote(path_of(meant)).lower().rstrip("/")
    return bool(path) and any(_COMES_NEXT.match(name) and path in value for name, value in _pairs_in(home))


def lists_the_same(meant: str, landing: Landing) -> bool:
    """A brand's or a city's page may be only a search for it."""
    if kinds.is_product(meant) or not (kinds.is_category(meant) or _GROUPS.search(path_of(meant))):
        return False
    name = _name_of(meant)
    return landing.listing and bool(name) and name <= _words(landing.title)


def _pairs_in(url: str) -> list[tuple[str, str]]:
    return parse_qsl(query_of(url).lower())


def leads_to_category(meant: str, url: str, landing: Landing) -> bool:
    # A product's page may hold a grid of others, and give no sign of its own but its address.
    named_briefly = len(_name_of(url)) <= _MOST_CATEGORY_WORDS and not _ITEM_NUMBER.search(path_of(url))
    is_grid = landing.listing and named_briefly and not kinds.is_product(url)
    if landing.shows_product or not (is_grid or kinds.is_category(url)):
        return False
    name = _name_of(meant)
    # Some shops keep their categories under /products/ too, and those move as any page does.
    if name and name <= _name_of(url) | _words(landing.title):
        return False
    is_an_item = len(name) > 2 or (len(name) > 1 and _ENDS_IN_A_NUMBER.search(kinds.last_segment(meant)))
    return kinds.is_product(meant) or bool(
        kinds.is_above(url, meant) and not kinds.is_category(meant) and is_an_item
    )


def leads_aside(meant: str, url: str, landing: Landing) -> bool:
    """Whether a product's link ends on some brief notice of its shop, whatever that says."""
    if not landing.is_brief or not kinds.is_product(meant) or kinds.is_product(url):
        return False
    numbers = _ITEM_NUMBER.findall(path_of(meant))
    is_named = _name_of(meant) & _words(f"{path_of(url)} {landing.title}") or any(map(url.count, numbers))
    return kinds.shop_of(meant) == kinds.shop_of(url) and not is_named


def belies_its_address(url: str, landing: Landing) -> bool:
    """Whether the address is a product's, or spells out a name, and the title has no word of it."""
    name = _name_of(url)
    return (kinds.is_product(url) or len(name) > 1) and name.isdisjoint(_words(landing.title))


def leads_to_stranger(meant: str, url: str, landing: Landing, stated: bool) -> bool:
    """`stated` says that a network's link names `meant`, which is then no cloak or redirector."""
    if kinds.shop_of(meant) == kinds.shop_of(url) or amazon_product(url):
        return False
    name = _name_of(meant)
    if not (kinds.is_product(meant) or (stated and len(name) > 1)):
        return False
    shown = plain(f"{landing.title} {landing.product}").replace(" ", "")
    if _is_same_brand(meant, url, shown) or (name and 2 * sum(word in shown for word in name) >= len(name)):
        return False
    # Whoever buys a lapsed domain may keep its paths, so a product's address alone shows no move.
    kept = kinds.last_segment(meant) == kinds.last_segment(url) or bool(name and name <= _words(path_of(url)))
    if landing.shows_product:
        return bool(name) and not kept
    return not kept or (bool(name and shown) and kinds.is_product(meant))


def _words(text: str) -> set[str]:
    words = plain(unquote(text)).split()
    return {word for word in words if len(word) > 2 and word.isalpha()} - _NAMES_NOTHING


def _name_of(url: str) -> set[str]:
    """The words of the last segment that has any: some shops put a number after the name."""
    segments = (
        segment for segment in reversed(path_of(url).split("/")) if not kinds.is_product_folder(segment)
    )
    return next(filter(None, map(_words, segments)), set())


def _brand(url: str) -> str:
    return re.sub(r"\W", "", kinds.shop_of(url).partition(".")[0])


def _is_same_brand(meant: str, url: str, shown: str) -> bool:
    """As shop.com and shop.co.uk, or a buyer's page that bears the old shop's name."""
    old, new = _brand(meant), _brand(url)
    around = re.sub(r"\W", "", f"{bare_host(url)} {shown}")
    mentioned = old in around or (len(new) >= _SHORTEST_BRAND and new in old)
    return old == new or (len(old) >= _SHORTEST_BRAND and mentioned)
