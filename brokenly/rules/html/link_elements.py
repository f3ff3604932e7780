"""A page's <a>, <area> and <base> elements, read with as little Python for each element as can be."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, cast

from lxml import etree
from w3lib.encoding import html_encoding, html_to_unicode

from brokenly.rules.html.page_source import parse_utf8
from brokenly.rules.html.regions import Region

MAX_NESTING = 20_000
MAX_TEXT_LENGTH = 200
_TAGS = ("a", "area", "base")
_LAST_LINK = re.compile(rb".*<(?i:a|area|base)[\s/]", re.DOTALL)
_MARGIN = 32_000  # room for the rest of a tag, had "</a>" stood inside an attribute
_UNSPOKEN = frozenset({"script", "style"})
_BREAKING = frozenset({"br", "p", "div", "li", "td", "h1", "h2", "h3", "h4", "h5", "h6", "figcaption"})


class LinkElement(Protocol):
    @property
    def tag(self) -> str: ...
    @property
    def attributes(self) -> Mapping[str, str]: ...
    def text(self) -> str: ...
    def region(self) -> Region: ...
    def post_headings(self) -> Sequence[Mapping[str, str]]:
        """The attributes of the link that heads each post around this element."""


def link_elements(url: str, content_type: str, body: bytes) -> tuple[Sequence[LinkElement], bool]:
    """Those with an href, in order, and whether the page could be read to its end."""
    if html_encoding(content_type, body, url=url) != "utf-8":
        body = html_to_unicode(content_type, body, url=url)[1].encode()
    last = _LAST_LINK.match(body)
    if not last:
        return [], True
    # What follows the last link, mostly scripts, need not be parsed.
    if (end := body.find(b"</a>", last.end())) >= 0:
        body = body[: end + _MARGIN]
    root = parse_utf8(body)
    parser: Any = root.getroottree().parser
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        return _streamed(body)
    regions: dict[etree._Element, Region] = {}
    # Markup after </html> becomes a sibling of the root.
    elements = (element for top in (root, *root.itersiblings()) for element in top.iter(*_TAGS))
    links = (_TreeLink(element.tag, _attributes(element), element, regions) for element in elements)
    return [link for link in links if "href" in link.attributes], True


def _attributes(element: etree._Element) -> dict[str, str]:
    return dict(cast("list[tuple[str, str]]", element.items()))


class _Label:
    """Gathers what a link says."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self._image = ""

    def open(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "img":
            self._image = self._image or attributes.get("alt", "").strip()
        self.close(tag)

    def close(self, tag: str) -> None:
        if tag in _BREAKING:
            self.words.append(" ")

    def text(self, link: Mapping[str, str]) -> str:
        spare = (link.get(name, "") for name in ("alt", "aria-label", "title"))
        text = next(filter(None, map(str.strip, ("".join(self.words), self._image, *spare))), "")
        return " ".join(text.split(maxsplit=MAX_TEXT_LENGTH))[:MAX_TEXT_LENGTH].rstrip()


@dataclass(slots=True)
class _TreeLink:
    """Works out its details only when asked."""

    tag: str
    attributes: Mapping[str, str]
    _element: etree._Element
    _regions: dict[etree._Element, Region]  # shared by the page's links

    def text(self) -> str:
        label = _Label()
        for event, element in etree.iterwalk(self._element, events=("start", "end", "comment")):
            inner = element is not self._element
            if event != "start":
                label.close(element.tag)
                label.words.append((inner and element.tail) or "")
            elif inner and element.tag == "a":  # this one was never closed
                break
            elif element.tag not in _UNSPOKEN:
                label.open(element.tag, _attributes(element))
                label.words.append(element.text or "")
        return label.text(self.attributes)

    def region(self) -> Region:
        region, unknown = Region(), [self._element]
        for ancestor in self._element.iterancestors():
            if ancestor in self._regions:
                region = self._regions[ancestor]
                break
            unknown.append(ancestor)
        for element in reversed(unknown):
            region = self._regions[element] = region.inside(element.tag, _attributes(element))
        return region

    def post_headings(self) -> Sequence[Mapping[str, str]]:
        posts = (
            up
            for up in self._element.iterancestors()
            if up.tag == "article" or not {"hentry", "wp-block-post"}.isdisjoint(up.get("class", "").split())
        )
        return [_attributes(link) for post in posts if (link := _heading_link(post)) is not None]


def _heading_link(post: etree._Element) -> etree._Element | None:
    heading = next(post.iter("h1", "h2", "h3", "h4"), None)
    if heading is None:
        return None
    for up in heading.iterancestors():
        if up is post:
            break
        if up.tag == "a":
            return up
        if up.tag == "article" or re.search("(entry|post)-(content|body)", up.get("class", "")):
            return None
    return next(heading.iter("a"), None)


@dataclass(slots=True)
class _StreamedLink:
    tag: str
    attributes: Mapping[str, str]
    _region: Region
    label: _Label = field(default_factory=_Label)

    def text(self) -> str:
        return self.label.text(self.attributes)

    def region(self) -> Region:
        return self._region

    def post_headings(self) -> Sequence[Mapping[str, str]]:
        return []


class _TooDeep(Exception):
    pass


class _LinkTarget:
    """Takes the parser's events for a page that nests deeper than libxml2 will build a tree."""

    def __init__(self) -> None:
        self.links: list[_StreamedLink] = []
        self._open = [("", Region())]
        self._label: _Label | None = None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > MAX_NESTING:
            raise _TooDeep
        region = self._open[-1][1].inside(tag, attributes)
        self._open.append((tag, region))
        if tag in _TAGS:
            link = _StreamedLink(tag, attributes, region)
            if "href" in attributes:
                self.links.append(link)
            if tag == "a":
                self._label = link.label
        elif self._label:
            self._label.open(tag, attributes)

    def end(self, tag: str) -> None:
        if len(self._open) > 1:
            self._open.pop()
        if tag == "a":
            self._label = None
        elif self._label:
            self._label.close(tag)

    def data(self, text: str) -> None:
        if self._label and self._open[-1][0] not in _UNSPOKEN:
            self._label.words.append(text)

    def close(self) -> None:
        pass


def _streamed(body: bytes) -> tuple[Sequence[LinkElement], bool]:
    target = _LinkTarget()
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, target=cast(Any, target))
    try:
        # Fed in pieces, since the parser reads on to the end of its input after the target gives up.
        for start in range(0, len(body), _MARGIN):
            parser.feed(body[start : start + _MARGIN])
        parser.close()
    except _TooDeep:
        return target.links, False
    return target.links, True
