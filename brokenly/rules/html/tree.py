"""Building a page's tree in time that keeps in step with its size, and walking it."""

import re
from collections.abc import Callable, Iterator, Mapping
from html import escape
from typing import Any, Generic, NamedTuple, TypeVar, cast

from lxml import etree
from parsel import Selector

Element = etree._Element
T = TypeVar("T")

MAX_NESTING = 10_000
MAX_TAGS = 250_000
_DEEPEST_TREE = 1_000  # libxml2 drops the rest of a page at about twice this depth
_MOST_ATTRIBUTES = 1_000  # its time grows with the square of one tag's attributes
_TELLING_ATTRIBUTES = frozenset(
    [
        "href",
        "src",
        "rel",
        "class",
        "id",
        "role",
        "style",
        "hidden",
        "aria-hidden",
        "alt",
        "name",
        "content",
        "type",
    ]
)
_PIECE = 16_000
_TAG_START = re.compile(rb"<[a-zA-Z]")
_ATTRIBUTE_RUN = re.compile(
    rb"""(?:[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+){%d}""" % _MOST_ATTRIBUTES
)
_RAW_TEXT = frozenset({"script", "style", "xmp", "iframe", "noembed", "noframes", "plaintext"})
_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg", "title", "textarea"})
_INLINE = frozenset({"a", "b", "i", "em", "strong", "font", "u"})
_HIDING_STYLE = re.compile(
    r"(?:^|;)\s*+(?:display\s*+:\s*+none|visibility\s*+:\s*+(?:hidden|collapse))", re.IGNORECASE
)


class Parsed(NamedTuple):
    tree: Selector
    markup: bytes  # what it was built from, which is known not to nest deeply
    is_whole: bool = True


def parse(markup: bytes) -> Parsed:
    """Takes UTF-8."""
    is_huge = len(markup) > 3 * MAX_TAGS and markup.count(b"<") > MAX_TAGS
    if not is_huge and not _may_overflow_a_tag(markup):
        tree = _tree(markup)
        errors = tree.root.getroottree().parser.error_log
        if not any(error.type_name == "ERR_RESOURCE_LIMIT" for error in errors):
            return Parsed(tree, markup)
    markup, is_whole = _tamed(markup)
    return Parsed(_tree(markup), markup, is_whole)


def _tree(markup: bytes) -> Selector:
    tree = Selector(body=markup or b"<html/>", type="html")
    # lxml.html's classes would run Python for each element that is touched.
    tree.root.getroottree().parser.set_element_class_lookup(None)
    return tree


def _may_overflow_a_tag(markup: bytes) -> bool:
    """Samples the page for a tag that goes on and on. It only chooses the slower way to the same tree."""
    end, opened = 0, {b'"': -1, b"'": -1}
    for sample in range(_PIECE, len(markup), _PIECE):
        previous, end = end, max(end, markup.rfind(b">", sample - _PIECE, sample) + 1)
        if end == previous and sample > _PIECE:
            continue
        tag = _TAG_START.search(markup, end)
        starts = [tag.end()] if tag else []
        for quote in opened:
            at = opened[quote] = max(opened[quote], markup.rfind(quote, previous, end))
            if at > 0 and markup[at - 1] in b"= \t\r\n\f":  # that ">" may be part of a value
                starts.append(markup.find(quote, end) + 1)
        if any(_ATTRIBUTE_RUN.match(markup, start) for start in starts):
            return True
    return False


def _tamed(markup: bytes) -> tuple[bytes, bool]:
    """The same page with its tags balanced and within bounds, and whether all of it could be kept."""
    writer, text = _Rewriter(), markup.decode(errors="replace").replace("\0", "")
    parser = etree.HTMLParser(huge_tree=True, target=cast(Any, writer))
    tags = 0
    # Fed in pieces, since each stray end tag costs a search of all that is open.
    for start in range(0, len(text) + 1, _PIECE):
        parser.feed(piece := text[start : start + _PIECE] or " ")
        tags += piece.count("<")
        if writer.depth > MAX_NESTING or tags > MAX_TAGS:
            return "".join(writer.pieces).encode(), False
    return str(parser.close()).encode(), True


class _Rewriter:
    """Writes the parser's events back as markup, closing the innermost elements when too many are open."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.depth = 0
        self._open: list[tuple[str, int]] = []  # as written, each with its depth in the page

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) == _DEEPEST_TREE:
            self._close_down_to(self._open[_DEEPEST_TREE // 2][1])
        self.depth += 1
        self._open.append((tag, self.depth))
        kept = (
            pair
            for number, pair in enumerate(attributes.items())
            if number < _MOST_ATTRIBUTES or pair[0] in _TELLING_ATTRIBUTES
        )
        self.pieces.append(f"<{tag}" + "".join(f' {name}="{escape(value)}"' for name, value in kept) + ">")

    def end(self, tag: str) -> None:
        self.depth -= 1
        self._close_down_to(self.depth)

    def data(self, text: str) -> None:
        self.pieces.append(text if self._open and self._open[-1][0] in _RAW_TEXT else escape(text))

    def close(self) -> str:
        return "".join(self.pieces)

    def _close_down_to(self, depth: int) -> None:
        while self._open and self._open[-1][1] > depth:
            self.pieces.append(f"</{self._open.pop()[0]}>")


def tops(tree: Selector) -> list[Element]:
    """The root, and the siblings that markup after </html> gives it."""
    return [tree.root, *tree.root.itersiblings("*")]


class Inherited(Generic[T]):
    """A value that each element works out from its parent's, once, and only if it is asked for."""

    def __init__(self, outermost: T, inside: Callable[[T, Element], T]) -> None:
        self._known: dict[Element | None, T] = {None: outermost}
        self._inside = inside

    def at(self, element: Element | None) -> T:
        unknown = []
        while element is not None and element not in self._known:
            unknown.append(element)
            element = element.getparent()
        value = self._known[element]
        for inner in reversed(unknown):
            value = self._known[inner] = self._inside(value, inner)
        return value


def is_hidden(element: Element) -> bool:
    """A theme hides the whole body only while it loads."""
    style = element.get("style")
    hidden = element.get("hidden") is not None or (style and _HIDING_STYLE.search(style))
    return bool(hidden) and element.tag not in ("html", "body")


def is_unseen(element: Element) -> bool:
    return element.tag in _UNSEEN or is_hidden(element)


def visible_text(*elements: Element, limit: int) -> str:
    """The first `limit` characters that a visitor reads in them."""
    pieces, letters = [], 0
    for piece in _visible_pieces(elements):
        pieces.append(piece)
        if not piece.isspace() and (letters := letters + len(" ".join(piece.split(maxsplit=limit)))) >= limit:
            break
    return " ".join("".join(pieces).split(maxsplit=limit))[:limit]


def _visible_pieces(elements: tuple[Element, ...]) -> Iterator[str]:
    for top in elements:
        walk: Any = etree.iterwalk(top, events=("start", "end", "comment", "pi"))
        for event, element in walk:
            gap = "" if element.tag in _INLINE or event in ("comment", "pi") else " "
            if event != "start":
                yield gap + ((element is not top and element.tail) or "")
            elif is_unseen(element):
                walk.skip_subtree()
            else:
                yield gap + (element.text or "")
