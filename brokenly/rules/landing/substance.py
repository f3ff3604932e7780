"""How much a page without stock has to show, and whether two such pages are the same answer."""

import re
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

from brokenly.model.trace import Content, Likeness
from brokenly.rules.html.phrases import plain
from brokenly.rules.html.tree import Element, visible_text
from brokenly.rules.landing.content import PRICE, OwnContent
from brokenly.rules.urls import page_kinds
from brokenly.rules.urls.urls import path_of, resolve

_SHELL = 60  # characters on the whole page
_THIN = 400  # characters of its own, outside links
_READ = 6_000
_SAMPLED_WORDS = 48
_ALIKE = 0.85
_FEWEST_LISTED = 6
_LISTING_TEMPLATE = re.compile(
    r"\b(?:template-(?:list-)?collections?|catalog-category-view|tax-product_(?:cat|tag)"
    r"|post-type-archive-product|page-category|is-ctl-navigation)\b"
)


class Substance(NamedTuple):
    content: Content
    listing: bool
    likeness: Likeness


def substance_of(own: OwnContent, url: str) -> Substance:
    page, texts, prose, read = own.page, [], 0, 0
    products: set[str] = set()
    for element, text, opens in own.lines():
        if opens and element.tag == "a" and len(products) < _FEWEST_LISTED and own.leads_elsewhere(element):
            target = resolve(url, element.get("href", "")) or ""
            if page_kinds.is_product(target) or (own.is_in_card(element) and _has_price_near(element)):
                products.add(target)
        if text:
            texts.append(text)
            read += len(text)
            prose += len(text) if next(element.iterancestors("a"), element).tag != "a" else 0
        if read > _READ:
            break
    content = (
        Content.SHELL if page.says_less_than(_SHELL) else Content.THIN if prose < _THIN else Content.FULL
    )
    is_grid = len(products) >= _FEWEST_LISTED and not page.meta("article:published_time")
    label = " ".join(_words(f"{page.title} {page.meta('og:title')}", url))
    sample = sorted({crc32(word.encode()) for word in _words(" ".join(texts), url)})[:_SAMPLED_WORDS]
    likeness = Likeness(title=crc32(label.encode()), words=frozenset(sample))
    return Substance(content, is_grid or has_listing_template(own), likeness)


def has_listing_template(own: OwnContent) -> bool:
    return bool(_LISTING_TEMPLATE.search(own.page.body_names))


def _has_price_near(link: Element) -> bool:
    return any(PRICE.search(visible_text(outer, limit=300)) for outer in islice(link.iterancestors(), 3))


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
