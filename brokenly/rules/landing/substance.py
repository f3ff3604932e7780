"""How much a page without stock has to show, and whether two such pages are the same answer."""

import re
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

from brokenly.model.trace import Fullness, Likeness
from brokenly.rules.html.phrases import plain
from brokenly.rules.landing.content import HEADINGS, PRICE, OwnContent, presents_something
from brokenly.rules.landing.stock_words import Says, meaning_of
from brokenly.rules.urls import page_kinds
from brokenly.rules.urls.urls import path_of, resolve

_SHELL = 60  # characters on the whole page
_THIN = 400  # characters of its own, outside links
_READ = 6_000
_SAMPLED_WORDS = 48
_ALIKE = 0.85
_FEWEST_LISTED = 6
_MOST_LINKS = 150
_LISTING_TEMPLATE = re.compile(
    r"\b(?:template-(?:list-)?collections?|catalog-category-view|tax-product_(?:cat|tag)"
    r"|post-type-archive-product|page-category|is-ctl-navigation)\b"
)


class Substance(NamedTuple):
    fullness: Fullness
    listing: bool
    likeness: Likeness


def substance_of(own: OwnContent) -> Substance:
    page, url, texts, prose, read = own.page, own.url, [], 0, 0
    for element, text, _ in own.lines():
        if text:
            texts.append(text)
            read += len(text)
            prose += len(text) if next(element.iterancestors("a"), element).tag != "a" else 0
        if read > _READ or prose > _THIN * 3:
            break
    fullness = (
        Fullness.SHELL if page.says_less_than(_SHELL) else Fullness.THIN if prose < _THIN else Fullness.FULL
    )
    label = " ".join(_words(f"{page.title} {page.meta('og:title')}", url))
    sample = sorted({crc32(word.encode()) for word in _words(" ".join(texts), url)})[:_SAMPLED_WORDS]
    likeness = Likeness(title=crc32(label.encode()), words=frozenset(sample))
    return Substance(fullness, has_listing_template(own) or is_grid(own), likeness)


def has_listing_template(own: OwnContent) -> bool:
    return bool(_LISTING_TEMPLATE.search(own.page.body_names))


def is_grid(own: OwnContent) -> bool:
    """Whether products are what the page is made of. A row of them under "You may also like" is not."""
    if own.page.meta("article:published_time"):
        return False
    products, teasers, prices, links, read = set(), set(), 0, 0, 0
    for element, text, opens in own.lines():
        read += len(text)
        if read > _READ or links > _MOST_LINKS:
            break
        if text and element.tag in HEADINGS and meaning_of(text) is Says.OTHER_PRODUCTS:
            break
        prices += bool(text and PRICE.search(text[:60]))
        if opens and element.tag == "a":
            links, href = links + 1, element.get("href", "")
            if presents_something(element):
                teasers.add(href)
            if (
                href.count("/") > 1
                and page_kinds.is_product(resolve(own.url, href) or "")
                and own.leads_elsewhere(element)
            ):
                products.add(href)
        if max(len(products), min(len(teasers), prices)) >= _FEWEST_LISTED:
            return True
    return False


def _words(text: str, url: str) -> list[str]:
    """Without what differs from one answer to the next: numbers, and the address quoted back."""
    name = path_of(url).rstrip("/").rpartition("/")[2]
    echoes = {name, unquote(name)} - {""}
    kept = (
        word for word in text.split() if echoes.isdisjoint(re.split(r"""[/?"'“”‘’]""", word.rstrip(".,:")))
    )
    return plain(" ".join(word for word in kept if not re.search(r"\d", word))).split()


def are_alike(one: Likeness | None, other: Likeness | None) -> bool:
    if one is None or other is None or one.title != other.title:
        return False
    return len(one.words & other.words) >= _ALIKE * len(one.words | other.words)
