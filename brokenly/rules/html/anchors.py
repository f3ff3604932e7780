"""The links on a page."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from lxml import etree

from brokenly.model.links import Anchor
from brokenly.rules.affiliate.target import target_key
from brokenly.rules.amazon.widgets import retired_widget
from brokenly.rules.html.hiders import hiders_on
from brokenly.rules.html.indirect_links import embedded_files, indirect_links
from brokenly.rules.html.later_pages import page_number, turns_the_page
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.regions import Region, heading_link
from brokenly.rules.html.tree import Element, Inherited
from brokenly.rules.urls import urls
from brokenly.rules.urls.mistyped import corrected

MAX_LINKS_PER_PAGE = 20_000
MAX_TEXT_LENGTH = 200
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_UNSPOKEN = frozenset({"script", "style"})
_BREAKING = frozenset({"br", "p", "div", "li", "td", "h1", "h2", "h3", "h4", "h5", "h6", "figcaption"})
_LONGEST_WALK = 500  # steps through one link's elements, in search of its words
_CLOAK_CLASSES = frozenset({"pretty-link-keyword", "thirstylink", "thirstylinkimg", "eafl-link"})
_CLOAK_ATTRIBUTES = frozenset({"data-linkid", "data-lasso-id", "data-lasso-name", "data-eafl-id"})
_CREDIT = re.compile(
    r"\b(?:(?:photos?|photography|images?|icons?|themes?|design(?:ed)?|developed|powered) by"
    r"|(?:photo|image) (?:credit|source)|(?:photo|image) courtesy)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class PageLinks:
    anchors: list[Anchor]  # the kept links, one for each distinct way in which they appear
    urls: list[str]  # every distinct web address linked, in order
    truncated: bool  # a cap on links or nesting was hit
    by_readers: list[str]  # the links that would have been kept, were they not in comments
    hidden_by: list[str]
    next_page: str | None  # of the same post


def read_anchors(
    url: str,
    page: HtmlPage,
    keep: Callable[[str], bool],
    relative: bool = True,
    earns: Callable[[str], bool] = lambda _: False,
    part_of: tuple[str, int] | None = None,
) -> PageLinks:
    """Describes the links that `keep` wants, and those marked as sponsored or cloaked.

    Without `relative`, only hrefs that mean the same on every page of the site are taken. An address outside
    any href is taken only if it `earns`. `part_of` is the post and the page's number, after its first.
    """
    reader = _Reader(page, url, keep, relative)
    reader.read_hrefs(*(part_of or (url, 1)))
    reader.read_the_rest(earns)
    return PageLinks(
        anchors=reader.anchors(),
        urls=[target for target in reader.wanted if target not in reader.mistyped],
        truncated=reader.truncated,
        by_readers=list(reader.by_readers),
        hidden_by=hiders_on(page, url, reader.regions, (link for link, to in reader.links if not earns(to))),
        next_page=reader.next_page,
    )


class _Reader:
    def __init__(self, page: HtmlPage, url: str, keep: Callable[[str], bool], relative: bool) -> None:
        self._page, self._keep, self._relative = page, keep, relative
        self._base = base = _base(url, page)
        self._quoted = Inherited(False, lambda outer, one: outer or _is_another_post(one, base, url, keep))
        self._described: dict[Element, list[Anchor]] = {}
        self._heading_text = cache(_text)
        self._distinct: set[Anchor] = set()
        self.regions = Inherited(Region(), Region.inside)
        self.links: list[tuple[Element, str]] = []
        self.wanted: dict[str, bool] = {}
        self.mistyped: set[str] = set()
        self.by_readers: dict[str, None] = {}
        self.next_page: str | None = None
        self.truncated = page.is_cut

    def read_hrefs(self, post: str, number: int) -> None:
        heading = None
        for link in self._page.elements("a", "area", *_HEADINGS):
            if link.tag in _HEADINGS:
                heading = link
                continue
            if corrected(href := link.get("href") or link.get("xlink:href", "")):
                self.mistyped.add(target := urls.as_written(href))
            elif not (target := _target(self._base, href, self._relative) or ""):
                continue
            elif not self.next_page and page_number(post, target) == number + 1:
                self.next_page = target if turns_the_page(link, number + 1) else None
            if target not in self.wanted:
                if len(self.wanted) >= MAX_LINKS_PER_PAGE:
                    self.truncated = True
                    return
                self.wanted[target] = self._keep(target)
            self.links.append((link, target))
            if self.wanted[target] or _is_marked(link):
                self._add(link, target, heading)

    def read_the_rest(self, earns: Callable[[str], bool]) -> None:
        for element, address in embedded_files(self._page):
            if "amazon" in address and "?" in address and retired_widget(target := self._absolute(address)):
                self._add(element, target)
        found = ((element, self._absolute(address)) for element, address in indirect_links(self._page))
        if not (earning := [(element, target) for element, target in found if target and earns(target)]):
            return
        linked = {link: target for link, target in self.links if earns(target)}
        known = set(map(target_key, set(linked.values())))
        for element, target in earning:
            if element in linked:
                continue
            # A script puts this in the place of the href, which is then no link of the reader's.
            self._described[element] = [one for one in self._described.get(element, ()) if earns(one.url)]
            if (key := target_key(target)) not in known:
                known.add(key)
                self._add(element, target)

    def anchors(self) -> list[Anchor]:
        merged: dict[Anchor, Anchor] = {}
        for element, anchors in self._described.items():
            for anchor in anchors:
                merged.setdefault(anchor, anchor)
                if _is_cloaked(element):
                    merged[anchor] = replace(anchor, cloak_markup=True)
        return list(merged.values())

    def _absolute(self, address: str) -> str:
        return _target(self._base, address, relative=False) or ""

    def _add(self, element: Element, target: str, heading: Element | None = None) -> None:
        region, rel, is_data = self.regions.at(element), _rel(element), element.tag == "script"
        if (region.by_reader and not is_data) or ("ugc" in rel and "sponsored" not in rel):
            self.by_readers[target] = None
            return
        text = _text(element)
        anchor = Anchor(
            url=target,
            text=text,
            rel=" ".join(rel),
            section=region.section,
            hidden=region.hidden or is_data,
            in_widget=region.in_widget or (is_data and not region.in_post),
            quoted=self._quoted.at(element),
            heading=self._heading_text(heading) if heading is not None and region.is_own_text else "",
            is_credit="sponsored" in rel and bool(_CREDIT.search(f"{_words_before(element)} {text}")),
        )
        if anchor not in self._distinct and len(self._distinct) >= MAX_LINKS_PER_PAGE:
            self.truncated = True
            return
        self._distinct.add(anchor)
        self._described.setdefault(element, []).append(anchor)


def _words_before(link: Element) -> str:
    previous, parent = link.getprevious(), link.getparent()
    before = previous.tail if previous is not None else parent.text if parent is not None else ""
    return (before or "")[-30:]


def _base(url: str, page: HtmlPage) -> str:
    hrefs = (base.get("href") for base in page.elements("base"))
    base = urls.resolve(url, next((href for href in hrefs if href is not None), ""))
    return base if base and urls.is_web(base) else url


def _target(base: str, href: str, relative: bool) -> str | None:
    start = href.lstrip()
    if not start or start[0] == "#" or not (relative or start[0] == "/" or urls.is_web(start)):
        return None
    return urls.absolute(base, href)


def _rel(link: Element) -> list[str]:
    return link.get("rel", "").lower().replace(",", " ").split()


def _is_marked(link: Element) -> bool:
    return len(link.keys()) > 1 and ("sponsored" in _rel(link) or _is_cloaked(link))


def _is_cloaked(link: Element) -> bool:
    classes = link.get("class", "").split()
    return not (_CLOAK_CLASSES.isdisjoint(classes) and _CLOAK_ATTRIBUTES.isdisjoint(link.keys()))


def _is_another_post(element: Element, base: str, url: str, keep: Callable[[str], bool]) -> bool:
    link = heading_link(element)
    if link is None or _is_marked(link):
        return False
    target = _target(base, link.get("href", ""), relative=True)
    if not target or urls.bare_host(target) != urls.bare_host(url):
        return False
    # A post's later pages are headed by a link to its first.
    within = f"{urls.path_of(url)}/".startswith(urls.path_of(target).rstrip("/") + "/")
    stated = set(urls.query_of(target).split("&")) - {""}
    return not ((within and stated <= set(urls.query_of(url).split("&"))) or keep(target))


def _text(link: Element) -> str:
    """Its words, or else what describes its picture or the link itself."""
    words, images = [], []
    for event, element in islice(etree.iterwalk(link, events=("start", "end", "comment")), _LONGEST_WALK):
        words.append(" " if element.tag in _BREAKING else "")
        if event != "start":
            words.append((element is not link and element.tail) or "")
        elif element is not link and element.tag == "a":  # this one was never closed
            break
        elif element.tag == "img":
            images.append(element.get("alt", ""))
        elif element.tag == "input" and element.get("type") in ("submit", "button", "image"):
            images.append(element.get("value") or element.get("alt", ""))
        elif element.tag not in _UNSPOKEN:
            words.append(element.text or "")
    spare = (link.get(name, "") for name in ("alt", "aria-label", "title"))
    text = next(filter(None, map(str.strip, ("".join(words), *images, *spare))), "")
    return " ".join(text.split(maxsplit=MAX_TEXT_LENGTH))[:MAX_TEXT_LENGTH].rstrip()
