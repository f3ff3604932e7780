"""The one reading of a page's HTML, which every rule shares."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice

import frostwork
from parsel import Selector
from w3lib.encoding import html_encoding, html_to_unicode

from brokenly.rules.html.index import TreeIndex
from brokenly.rules.html.tree import Element, Inherited, Parsed, is_unseen, parse, tops, visible_text

LONGEST_TEXT = 5_000  # characters; no rule cares how much more than this a page says
_LONGEST_LABEL = 300
_MOST_HEADINGS = 10
_MANY_TAGS = 15_000
_INERT = ("template", "noscript", "svg")  # markup in them says nothing of the page
_METADATA = ":is(title, meta, link[rel=canonical i])"


class HtmlPage:
    """Answers in two ways: `select` scans the markup, and `tree` serves rules that look around an element.

    A scan costs a third of a tree, and answers all of `selectors` at once. With none, the tree is taken to
    be needed anyway, and gives the metadata too.
    """

    def __init__(self, markup: bytes, content_type: str = "", selectors: tuple[str, ...] = ()) -> None:
        if markup[-5:].lower() == b"<meta":  # frostwork panics on bytes that end so
            markup += b" "
        if html_encoding(content_type, markup) != "utf-8":
            markup = html_to_unicode(content_type, markup)[1].encode(errors="replace")
        self.markup = markup.removeprefix(b"\xef\xbb\xbf")
        self._selectors = selectors
        # Not cached_property: before Python 3.12 it holds one lock for all pages, in every thread.
        self._found: dict[str, list[str]] = {}
        self._parsed: Parsed | None = None
        self._index: TreeIndex | None = None
        self._metadata: dict[str, list[Element]] | None = None
        self._text: str | None = None
        self._scannable: bytes | None = None

    def select(self, css: str) -> list[str]:
        """The values of one CSS selector, outside templates and the like unless it picks text by an id.

        Ask for `::text` or `::attr()`: the markup of elements that can nest grows with the square of a page.
        """
        if css not in self._found:
            selectors = (_METADATA, *self._selectors)
            self._found |= _scan(self._safe_to_scan(), selectors if css in selectors else (css,))
        return self._found[css]

    def select_each(self, *selectors: str) -> list[list[str]]:
        """In one quick pass, which does not leave out what templates hold."""
        found = _compiled(selectors, live=False).extract(self._safe_to_scan(), "utf-8")
        return [found.get_all(css) for css in selectors]

    def start(self, size: int) -> "HtmlPage":
        if size >= len(self.markup):
            return self
        start = HtmlPage(self.markup[:size], "text/html; charset=utf-8")
        if self._scannable is self.markup:
            start._scannable = start.markup
        return start

    def _safe_to_scan(self) -> bytes:
        """frostwork slows with deep nesting, which only parsing reveals."""
        if self._scannable is None:
            self._scannable = self._parse().markup if self.markup.count(b"<") > _MANY_TAGS else self.markup
        return self._scannable

    @property
    def tree(self) -> Selector:
        """Query it by XPath from `//`, which unlike CSS reaches what follows </html>."""
        return self._parse().tree

    @property
    def is_cut(self) -> bool:
        """Whether the tree lacks the end of the page, which has too many tags or nests too deeply."""
        return not self._parse().is_whole

    def _parse(self) -> Parsed:
        self._parsed = self._parsed or parse(self.markup)
        return self._parsed

    @property
    def index(self) -> TreeIndex:
        self._index = self._index or TreeIndex(tops(self.tree))
        return self._index

    def elements(self, *tags: str) -> Iterator[Element]:
        return self.index.elements(*tags)

    def live_elements(self, *tags: str) -> Iterator[Element]:
        return (found for found in self.elements(*tags) if next(found.iterancestors(*_INERT), None) is None)

    @property
    def text(self) -> str:
        """The start of what a visitor reads."""
        if self._text is None:
            self._text = visible_text(*tops(self.tree), limit=LONGEST_TEXT)
        return self._text

    def says_less_than(self, characters: int) -> bool:
        return len(self.text) < characters

    def code_among(self, markers: tuple[str, ...]) -> set[str]:
        """Those in the source, in any case. A page that shows one to its readers is writing about it."""
        source, text = self.markup.lower(), self.text.lower()
        return {marker for marker in markers if marker.encode() in source and marker not in text}

    def headings(self, tag: str, count: int) -> list[str]:
        """The text of the first `count` visible elements called `tag`."""
        unseen = Inherited(False, lambda outer, element: outer or is_unseen(element))
        seen = (element for element in self.elements(tag) if not unseen.at(element))
        texts = (visible_text(element, limit=_LONGEST_LABEL) for element in islice(seen, _MOST_HEADINGS))
        return list(islice(filter(None, texts), count))

    @property
    def heading(self) -> str:
        return "".join(self.headings("h1", 1))

    @property
    def field_types(self) -> set[str]:
        return {field.get("type", "text").lower() for field in self.elements("input")}

    @property
    def body_names(self) -> str:
        """The body's class and id, where many platforms name the template."""
        return next((f"{body.get('class', '')} {body.get('id', '')}" for body in self.elements("body")), "")

    @property
    def title(self) -> str:
        text = next((title.text for title in self._described_by("title")), None) or ""
        return " ".join(text.split(maxsplit=_LONGEST_LABEL))[:_LONGEST_LABEL]

    def metas(self, name: str) -> list[str]:
        """The content of each meta element with this name, property or http-equiv."""
        return [meta.get("content", "").strip() for meta in self._described_by(f"meta {name}")]

    def meta(self, name: str) -> str:
        return "".join(self.metas(name)[:1])

    def link(self, relation: str) -> str:
        """Where the first link element of that relation leads. Only the canonical one is scanned for."""
        return next((link.get("href", "").strip() for link in self._described_by(f"link {relation}")), "")

    @property
    def canonical(self) -> str:
        return self.link("canonical") or self.meta("og:url")

    def _described_by(self, key: str) -> list[Element]:
        if self._metadata is None:
            source = self
            if self._selectors:
                source = HtmlPage("".join(self.select(_METADATA)).encode(), "text/html; charset=utf-8")
            self._metadata = {}
            for element in source.live_elements("title", "meta", "link"):
                names = filter(None, map(element.get, ("name", "property", "http-equiv", "rel")))
                for known_as in {element.tag, *(f"{element.tag} {name.strip().lower()}" for name in names)}:
                    self._metadata.setdefault(known_as, []).append(element)
        return self._metadata.get(key, [])


def _scan(markup: bytes, selectors: tuple[str, ...]) -> dict[str, list[str]]:
    """One pass over UTF-8 markup, which builds no tree and leaves the interpreter to other threads."""
    found = _compiled(selectors).extract(markup, "utf-8")
    inert = {css: found.get_all(_inert(css)) for css in filter(_may_be_inert, selectors)}
    return {css: without(found.get_all(css), inert.get(css, [])) for css in selectors}


def _may_be_inert(css: str) -> bool:
    """Looking doubles a selector's cost. Whether an id is live can be asked of `[id]`, for all at once."""
    return not ("#" in css and css.endswith("::text"))


def _inert(css: str) -> str:
    return f":is({', '.join(_INERT)}) {css}"


@cache
def _compiled(selectors: tuple[str, ...], live: bool = True) -> frostwork.Page:
    schema = frostwork.Page()
    for css in (*selectors, *map(_inert, filter(_may_be_inert, selectors if live else ()))):
        schema.field_all(css, css)
    return schema


def without(values: list[str], unwanted: list[str]) -> list[str]:
    """One of `values` is dropped for each of `unwanted`: what lies outside an element is the rest."""
    if not unwanted:
        return values
    left, kept = Counter(unwanted), []
    for value in values:
        if left.get(value):
            left[value] -= 1
        else:
            kept.append(value)
    return kept
