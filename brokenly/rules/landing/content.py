"""What a page shows of its own: not its menus, its hidden parts or its rows of other products."""

import re
from collections.abc import Iterator
from copy import copy
from functools import lru_cache
from itertools import chain, islice, repeat, tee
from typing import Any, NamedTuple

from lxml import etree

from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.phrases import plain, title_parts
from brokenly.rules.html.regions import is_shown_on_some_screens
from brokenly.rules.html.tree import Element, is_unseen, tops, visible_text
from brokenly.rules.urls.urls import bare_host, path_of, resolve

HEADINGS = frozenset({"h1", "h2", "h3", "h4"})
_CURRENCY = (
    r"(?:[$€£¥￥₹₽₺₩₪฿₫₴円元원]|"
    r"\b(?:USD|EUR|GBP|CHF|PLN|SEK|AED|Rs|Rp|RM|kr|zł|Kč|Ft|[lL]ei|TL|руб|грн|лв)\b)"
)
PRICE = re.compile(rf"{_CURRENCY}\.?\s?\d|\d(?:[,.:]-)?\s?{_CURRENCY}")
_MOST_ELEMENTS = 6_000
_LONGEST_LINE = 2_000
_LONGEST_CARD = 400  # characters
_LARGEST_CARD = 200  # elements
_FRAME_TAGS = frozenset({"head", "nav", "footer", "dialog", "select", "iframe"})
_FRAME_ROLES = frozenset({"banner", "navigation", "contentinfo", "dialog", "search", "tooltip", "menu"})
_HIDING_CLASS = re.compile(
    r"(?:^| )(?:(?:is|u|js|ng|tw|w-condition)-)?(?:hidden|hide|d-none|invisible|no-display|display-?none"
    r"|visually-?hidden|sr-only|screen-reader-text)(?: |$)|--hidden(?: |$)"
)
_ELSEWHERE = re.compile(
    r"(?<!has-)(?<!with-)(?<![a-z])(?:related|recommend|up-?sell|cross-?sell|recently|similar|complementary"
    r"|also-(?:like|bought|viewed)|bought-together|mini-?cart|cart-(?:drawer|popup|notification)"
    r"|quick-?(?:view|shop)|modal|popup|tooltip|cookie|breadcrumb|mega-?menu|navbar|site-(?:header|footer)"
    r"|review-(?:list|item|body)|comment)|(?:^| )(?:header|footer|menu|nav|reviews)(?: |$)"
)
_PICTURE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif|pdf)$", re.IGNORECASE)


class Line(NamedTuple):
    element: Element
    text: str  # the element's own, which may be none
    opens: bool  # False for text that follows one of the element's children


@lru_cache(maxsize=4096)
def _hides(classes: str) -> bool:
    return bool(_HIDING_CLASS.search(classes)) and not is_shown_on_some_screens(classes.lower().split())


@lru_cache(maxsize=4096)
def _names_another_part(names: str) -> bool:
    return bool(_ELSEWHERE.search(re.sub("(?<=[a-z])(?=[A-Z])|_+", "-", names).lower()))


def _is_passed_over(element: Element) -> bool:
    tag, classes = element.tag, element.get("class", "")[:500]
    if tag in _FRAME_TAGS or is_unseen(element) or _hides(classes) or element.get("role") in _FRAME_ROLES:
        return True
    if tag == "header":
        return next(element.iterancestors("main", "article"), None) is None
    if tag in ("html", "body", "main", "button", "input", "form"):
        return False
    return _names_another_part(f"{classes} {element.get('id', '')[:200]} {tag}")


def lines_in(top: Element, kept: frozenset[Element] = frozenset()) -> Iterator[Line]:
    """In reading order. Whatever `kept` elements are called, they are entered."""
    walk: Any = etree.iterwalk(top, events=("start", "end", "comment"))
    for event, element in islice(walk, 2 * _MOST_ELEMENTS):
        if event != "start":
            if element is not top and (tail := (element.tail or "").strip()):
                yield Line(element.getparent(), tail[:_LONGEST_LINE], opens=False)
        elif element is top or element in kept or not _is_passed_over(element):
            yield Line(element, (element.text or "").strip()[:_LONGEST_LINE], opens=True)
        else:
            walk.skip_subtree()


def _is_shown(element: Element) -> bool:
    return not any(map(is_unseen, (element, *element.iterancestors())))


def _own_heading(page: HtmlPage) -> Element | None:
    """The one that the title repeats, as the first h1 is often the shop's logo."""
    titles = [*title_parts(page.meta("og:title"))[:1], *title_parts(page.title)]
    shop = plain(page.meta("og:site_name"))
    titles = [title for title in titles if title != shop]
    firsts = [
        (heading, text)
        for heading in islice(page.elements("h1"), 10)
        if _is_shown(heading)
        and (text := plain(visible_text(heading, limit=300)))
        and text != shop
        and not heading.xpath("contains(@class, 'logo') or .//a[@href = '/'] or ancestor::a[@href = '/']")
    ]
    for title in titles:
        for heading, text in firsts:
            if text in title or title in text:
                return heading
    if firsts:
        return firsts[0][0]
    others = islice(page.elements("h2", "h3"), 30)
    named = (other for other in others if plain(visible_text(other, limit=300)) in titles[:2])
    return next(filter(_is_shown, named), None)


class OwnContent:
    def __init__(self, page: HtmlPage, url: str) -> None:
        self.page, self.url = page, url
        self.heading = _own_heading(page)
        self._own_paths = {path_of(own).rstrip("/") for own in (url, resolve(url, page.canonical) or url)}
        self._hosts = (bare_host(url), bare_host(page.canonical))
        self._around = frozenset(
            () if self.heading is None else (self.heading, *self.heading.iterancestors())
        )
        self._cards: dict[Element, bool] = {}
        mains = (main for main in islice(page.elements("main"), 3) if _is_shown(main))
        main = next((main for main in mains if main in self._around or not self._around), None)
        parts = tops(page.tree) if main is None else [main]
        (self._lines,) = tee(chain.from_iterable(map(lines_in, parts, repeat(self._around))), 1)

    @property
    def heading_text(self) -> str:
        return "" if self.heading is None else visible_text(self.heading, limit=300)

    def holds_heading(self, element: Element) -> bool:
        return element in self._around

    def lines(self) -> Iterator[Line]:
        """The page is walked once, and only as far as its keenest reader goes."""
        return copy(self._lines)

    def leads_elsewhere(self, link: Element) -> bool:
        """To another page of the same site."""
        href = link.get("href", "#")
        target = None if href.startswith(("#", "javascript")) else resolve(self.url, href)
        if not target or _PICTURE.search(path_of(target)):
            return False
        is_other = path_of(target).rstrip("/") not in self._own_paths or "id=" in target
        return is_other and bare_host(target) in self._hosts

    def is_in_card(self, element: Element) -> bool:
        """Whether it belongs to one of a row of teasers, whatever the row is called."""
        for outer in islice((element, *element.iterancestors()), 10):
            if outer in self._around:
                break
            if outer not in self._cards:
                self._cards[outer] = self._is_teaser(outer) and self._stands_in_a_row(outer)
            if self._cards[outer]:
                return True
        return False

    def _is_teaser(self, element: Element) -> bool:
        if not is_small(element, _LARGEST_CARD):
            return False
        links = (link for link in islice(element.iter("a"), 6) if presents_something(link))
        return any(map(self.leads_elsewhere, links)) and (
            len(visible_text(element, limit=_LONGEST_CARD)) < _LONGEST_CARD
        )

    def _stands_in_a_row(self, teaser: Element) -> bool:
        if teaser.tag in ("li", "aside") or re.search("card|tile|grid.{0,2}item", teaser.get("class", "")):
            return True
        beside = (
            *islice(teaser.itersiblings(teaser.tag), 1),
            *islice(teaser.itersiblings(teaser.tag, preceding=True), 1),
        )
        kind = teaser.get("class", "").split()[:1]
        return any(
            other not in self._around
            and other.get("class", "").split()[:1] == kind
            and self._is_teaser(other)
            for other in beside
        )


def is_small(element: Element, most_elements: int) -> bool:
    return next(islice(element.iter(), most_elements, None), None) is None


def presents_something(link: Element) -> bool:
    """A teaser's link is its picture or its name."""
    parent = link.getparent()
    if parent is None or parent.tag in HEADINGS or next(link.iter("img", *HEADINGS), None) is not None:
        return True
    return bool(re.search("title|name|product", f"{link.get('class', '')} {parent.get('class', '')}"))
