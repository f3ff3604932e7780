"""A page's undecoded HTML, searched as bytes and parsed only in the slices that matter."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import cast

from lxml import etree
from parsel import Selector
from w3lib.encoding import html_to_unicode

Element = etree._Element

SMALL_PAGE = 32_000  # bytes; cheap enough to parse whole
_PARSED_BYTES = 400_000
_LONGEST_HEAD = 256_000
_LONGEST_TAG = 4_000
_LONGEST_ELEMENT = 24_000
_MOST_CANDIDATES = 100
_MOST_HEADINGS = 10
_CONTAINER_REACH = 16_000

_TAG = re.compile(rb"""<([a-zA-Z][\w:-]{0,30})(?:[^>"']++|"[^"]*+"|'[^']*+'|["'])*+>""")
_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg", "title", "textarea"})
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_INLINE = frozenset({"a", "b", "i", "em", "strong", "font", "u"})


def parse_utf8(markup: bytes) -> Element:
    root = Selector(body=markup or b"<html/>", type="html").root
    # lxml.html's classes would run Python for each element that is touched.
    root.getroottree().parser.set_element_class_lookup(None)
    return cast(Element, root)


def parse(markup: str) -> Element:
    return parse_utf8(markup.encode(errors="replace"))


def is_hidden(element: Element) -> bool:
    return element.get("hidden") is not None or _HIDING.search(element.get("style", "")) is not None


def visible_text(element: Element) -> str:
    pieces: list[str] = []
    waiting: list[Element | str] = [element]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif isinstance(node.tag, str) and node.tag not in _UNSEEN and not is_hidden(node):
            gap = "" if node.tag in _INLINE else " "
            pieces += gap, node.text or ""
            waiting.append(gap)
            for child in reversed(node):
                waiting += child.tail or "", child
    return " ".join("".join(pieces).split())


def _opened_before(body: bytes, opener: bytes, closer: bytes, at: int) -> int:
    """Where the `opener` that is still open at `at` stands, or -1."""
    start = body.rfind(opener, 0, at)
    return start if start >= 0 and body.find(closer, start + 2, at) < 0 else -1


def _open_script(body: bytes, at: int) -> int:
    return _opened_before(body, b"<script", b"</script", at)


def _open_comment(body: bytes, at: int) -> int:
    # One byte is found ten times faster than four, which skips a long stretch with no comment.
    bang = body.rfind(b"!", 0, at)
    start = body.rfind(b"<!--", 0, bang + 3) if bang >= 0 else -1
    return start if start >= 0 and body.find(b"-->", start + 2, at) < 0 else -1


class PageSource:
    def __init__(self, body: bytes, content_type: str = "") -> None:
        self.encoding = html_to_unicode(content_type, body[:4096])[0]
        if self.encoding.startswith(("utf-16", "utf-32")):  # markers are sought as ASCII bytes
            body, self.encoding = html_to_unicode(content_type, body)[1].encode(errors="replace"), "utf-8"
        self.body = body
        self.is_small = len(body) <= SMALL_PAGE

    def decode(self, start: int, end: int) -> str:
        return self.body[start:end].decode(self.encoding, "replace")

    @cached_property
    def top(self) -> bytes:
        """The head and what closely follows it, or all of a small page, in lower case."""
        return self.body[: max(self.body.find(b"</head>", 0, _LONGEST_HEAD), SMALL_PAGE)].lower()

    @cached_property
    def tree(self) -> Element:
        """Costly on a large page: use it once something else has raised a suspicion."""
        return parse(self.decode(0, _PARSED_BYTES))

    @cached_property
    def text(self) -> str:
        return visible_text(self.tree).lstrip("\ufeff ")

    def says_less_than(self, characters: int) -> bool:
        return len(self.body) <= _PARSED_BYTES and len(self.text) < characters

    def is_inert(self, at: int) -> bool:
        """Whether `at` lies in a script, comment or template, where markup makes no element."""
        script, comment = _open_script(self.body, at), _open_comment(self.body, at)
        if script >= 0 and (comment >= 0 or _open_comment(self.body, script) < 0):
            return self.body.find(b"</SCRIPT", script, at) < 0
        if comment >= 0 and _open_script(self.body, comment) < 0:
            return True
        return self._is_in_container(at)

    def _is_in_container(self, at: int) -> bool:
        floor = max(0, at - _CONTAINER_REACH)
        before = self.body[floor:at].lower()
        names = (b"template", b"textarea") if before.rfind(b"<te") >= 0 else ()
        for name in (b"script", b"noscript", *names):  # a script here is one written in capitals
            start = _opened_before(before, b"<" + name, b"</" + name, len(before))
            if (
                start >= 0
                and max(_open_script(self.body, floor + start), _open_comment(self.body, floor + start)) < 0
            ):
                return True
        return False

    def tag_around(self, at: int) -> re.Match[bytes] | None:
        """The start tag of a real element that holds offset `at`."""
        start = self.body.rfind(b"<", max(0, at - _LONGEST_TAG), at + 1)
        tag = _TAG.match(self.body, start, at + _LONGEST_TAG) if start >= 0 else None
        return tag if tag and tag.end() > at and not self.is_inert(start) else None

    def tags_with(self, marker: bytes, *, in_top: bool = False) -> Iterator[re.Match[bytes]]:
        """The start tags that hold `marker`."""
        haystack, at = self.top if in_top or self.is_small else self.body, 0
        for _ in range(_MOST_CANDIDATES):
            if (at := haystack.find(marker, at)) < 0:
                return
            tag = self.tag_around(at)
            if tag:
                yield tag
            at = tag.end() if tag else at + len(marker)

    def attributes(self, tag: re.Match[bytes]) -> dict[str, str]:
        # Under a neutral name, as the parser moves or drops some elements when they stand alone.
        element = parse("<p" + self.decode(tag.end(1), tag.end())).find(".//p")
        return {} if element is None else {str(name): str(value) for name, value in element.items()}

    def text_of(self, tag: re.Match[bytes]) -> str:
        """The visible text of the element that `tag` opens."""
        depth, end = 1, tag.end() + _LONGEST_ELEMENT
        same_name = re.compile(rb"<(/?)%b[\s>]" % re.escape(tag[1]), re.IGNORECASE)
        for other in same_name.finditer(self.body, tag.end(), end):
            depth += -1 if other[1] else 1
            if not depth:
                end = other.start()
                break
        return visible_text(parse("<div" + self.decode(tag.end(1), end)))

    @cached_property
    def title(self) -> str:
        for tag in self.tags_with(b"<title"):
            if (
                _opened_before(self.body[max(0, tag.start() - 2000) : tag.start()], b"<svg", b"</svg", 2000)
                < 0
            ):
                return self.text_of(tag)[:300]
        return ""

    def headings(self, name: str, count: int) -> list[str]:
        """The text of the first `count` visible elements called `name`."""
        texts: Iterator[str]
        if self.is_small:
            texts = (
                visible_text(heading)
                for heading in islice(self.tree.iter(name), _MOST_HEADINGS)
                if not any(up.tag in _UNSEEN or is_hidden(up) for up in heading.iterancestors())
            )
        else:
            texts = map(self.text_of, islice(self.tags_with(b"<" + name.encode()), _MOST_HEADINGS))
        return [text[:300] for text in islice(filter(None, texts), count)]

    @cached_property
    def heading(self) -> str:
        return "".join(self.headings("h1", 1))

    def meta(self, name: str) -> str:
        """The content of the head's meta element with this name or property."""
        for tag in self.tags_with(name.encode(), in_top=True):
            found = self.attributes(tag)
            if name in (found.get("property", "").lower(), found.get("name", "").lower()):
                return found.get("content", "").strip()
        return ""

    @cached_property
    def canonical(self) -> str:
        for tag in self.tags_with(b"canonical", in_top=True):
            found = self.attributes(tag)
            if found.get("rel", "").lower() == "canonical":
                return found.get("href", "").strip()
        return self.meta("og:url")
