"""The addresses in a sitemap: XML, RSS, Atom or text, gzipped or not, well-formed or not.

Real sitemaps hold bare ampersands and HTML entities, which stop a strict XML parser and make
a forgiving one corrupt URLs. So the markup is scanned here, a piece at a time. No DTD is read.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from html.entities import html5
from itertools import chain

from brokenly.rules.crawling.sitemap_text import DAMAGED, ByteBudget, Incomplete, text_pieces
from brokenly.rules.urls import urls

MAX_SITEMAP_URLS = 200_000
MAX_SITEMAP_DEPTH = 100
MAX_IDLE_MARKS = 1_000_000  # tags and lines in a row that give no new address
_MAX_TOKEN = 4 * 1024 * 1024  # one comment, CDATA section, tag or run of text

_ROOT = re.compile(r"<(?:[\w.-]{1,40}:)?(urlset|sitemapindex|rss|feed|rdf)[\s>/]", re.IGNORECASE)
_WEB_PAGE = re.compile(r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
# Text, then one piece of markup, which at the end of the input may be unfinished or absent.
# An element that holds only text is one token, since most do.
_TOKEN = re.compile(
    r"([^<]*+)(?:<(/)?([A-Za-z_][^\s<>/]*+)([^<>]*+)>(?(2)|(?:([^<]*+)</\3>)?)"
    r"|<!\[CDATA\[(.*?)\]\]>|<!--.*?-->|<(?!!--|!\[CDATA\[)[^<>]*+(?:>|(?=<))|(.*))",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""\s([\w:]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_ENTITY = re.compile(r"&(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z0-9]{2,31};)")
_ENTRIES = frozenset({"url", "sitemap", "item", "entry"})
_LISTS = frozenset({"urlset", "sitemapindex"})
_TELLING = _ENTRIES | {"loc", "link", "guid"}


@dataclass(frozen=True, slots=True)
class Sitemap:
    pages: list[str]
    children: list[str]
    incomplete: str | None = None  # why entries may be missing


def parse_sitemap(url: str, body: bytes, budget: ByteBudget | None = None) -> Sitemap | None:
    """None if `body` is something else, such as a web page. What it inflates to is charged either way."""
    found = _Found(url)
    try:
        pieces = _while_fruitful(text_pieces(body, budget), found)
        head = next((piece for piece in pieces if piece.strip()), "")
        root = _ROOT.search(head)
        if root and not _WEB_PAGE.search(head, 0, root.start()):
            _read_markup(chain([head], pieces), found)
        elif head.lstrip().startswith("<") or not _read_lines(chain([head], pieces), found):
            return None
    except Incomplete as stop:
        return found.sitemap(str(stop))
    return found.sitemap(None)


class _Found:
    def __init__(self, base: str) -> None:
        self._base = base
        self._pages: dict[str, None] = {}
        self._children: dict[str, None] = {}

    def __len__(self) -> int:
        return len(self._pages) + len(self._children)

    def add(self, address: str, *, child: bool = False) -> None:
        if not urls.is_web(address):
            address = self._completed(address)
        url = urls.requestable(address)
        listed = self._children if child else self._pages
        if url and url not in listed:
            if len(self) >= MAX_SITEMAP_URLS:
                raise Incomplete(f"it lists more than {MAX_SITEMAP_URLS:,} URLs")
            listed[url] = None

    def _completed(self, address: str) -> str:
        if address.partition("/")[0].lower().removeprefix("www.") == urls.bare_host(self._base):
            address = "//" + address
        return (address and urls.resolve(self._base, address)) or ""

    def sitemap(self, incomplete: str | None) -> Sitemap:
        return Sitemap(list(self._pages), list(self._children), incomplete)


def _while_fruitful(pieces: Iterator[str], found: _Found) -> Iterator[str]:
    """A few kilobytes can inflate to a minute's worth of empty tags."""
    idle = 0
    for piece in pieces:
        if idle > MAX_IDLE_MARKS:
            raise Incomplete(f"it runs for {MAX_IDLE_MARKS:,} tags or lines with no new address")
        before = len(found)
        yield piece
        idle = 0 if len(found) > before else idle + sum(map(piece.count, "<\r\n"))


def _read_lines(pieces: Iterator[str], found: _Found) -> bool:
    """Reads a text sitemap, and says whether it was one: most of its lines are addresses."""
    addresses = others = 0
    rest = ""
    for piece in chain(pieces, ["\n"]):
        *lines, rest = (rest + piece).replace("\r", "\n").split("\n")
        for line in filter(None, map(str.strip, lines)):
            if urls.is_web(address := line.strip('"').partition("\t")[0]):
                found.add(address)
                addresses += 1
            elif not line.startswith("#"):
                others += 1
        if others > addresses or len(rest) > _MAX_TOKEN:
            return False
    return addresses > 0


@dataclass(slots=True)
class _Element:
    name: str  # in lower case, with no prefix
    prefix: str
    attributes: str
    text: list[str]
    address: str = ""  # of an entry
    permalink: str = ""  # of a feed's item, for want of a link


def _read_markup(pieces: Iterator[str], found: _Found) -> None:
    stack: list[_Element] = []
    rest, ended, damaged = "", False, False
    for piece in pieces:
        for token in _TOKEN.finditer(rest + piece):
            text, closing, tag, attributes, content, cdata, unfinished = token.groups()
            if unfinished is not None:
                rest = token[0]
                break
            if stack and stack[-1].name in _TELLING and (cdata or (text and not text.isspace())):
                stack[-1].text.append(_unescaped(text) + _unescaped(cdata or ""))
            if not tag or not (stack or _ROOT.match(f"<{tag}>")):
                continue
            prefix, _, name = tag.lower().rpartition(":")
            if not closing:
                if content is not None and stack and name not in _TELLING:
                    continue
                if name in _ENTRIES and stack[-1].name == name:  # the last entry was left open
                    _close(stack, found)
                if len(stack) >= MAX_SITEMAP_DEPTH:
                    raise Incomplete(f"it nests more than {MAX_SITEMAP_DEPTH} levels deep")
                stack.append(_Element(name, prefix, attributes, [_unescaped(content or "")]))
                if content is not None or attributes.endswith("/"):
                    _close(stack, found)
            elif stack and stack[-1].name == name:
                _close(stack, found)
            elif any(element.name == name for element in stack):
                while (closed := _close(stack, found)) != name:
                    damaged |= closed == "loc"
            ended = not stack
        if len(rest) > _MAX_TOKEN:
            raise Incomplete(DAMAGED)
    if damaged or not ended:
        raise Incomplete(DAMAGED)


def _close(stack: list[_Element], found: _Found) -> str:
    element = stack.pop()
    if not stack:
        return element.name
    name, parent = element.name, stack[-1]
    if name in _ENTRIES:
        # With no link or loc, an entry may still give its address as a permalink or as bare text.
        bare = element.permalink or ("".join(element.text).strip() if parent.name in _LISTS else "")
        if not element.address and urls.is_web(bare):
            found.add(bare, child=_lists_sitemaps(stack) or name == "sitemap")
    elif name == "loc" and parent.name in _LISTS:
        found.add("".join(element.text).strip(), child=_lists_sitemaps(stack))
    elif parent.name in _ENTRIES and not parent.address and element.prefix in ("", parent.prefix):
        text = "".join(element.text).strip()
        if name == "loc" or (name == "link" and parent.name == "item"):
            parent.address = text
        elif name == "link" and parent.name == "entry":
            attributes = _attributes(element)
            if attributes.get("rel", "alternate") == "alternate":
                parent.address = attributes.get("href", "").strip()
        elif name == "guid" and _attributes(element).get("ispermalink") != "false":
            parent.permalink = text
        found.add(parent.address, child=_lists_sitemaps(stack))
    return name


def _lists_sitemaps(stack: list[_Element]) -> bool:
    return any(element.name in ("sitemap", "sitemapindex") for element in stack[-2:])


def _attributes(element: _Element) -> dict[str, str]:
    return {name.lower(): _unescaped(a or b) for name, a, b in _ATTRIBUTE.findall(element.attributes)}


def _unescaped(text: str) -> str:
    """Only whole entities: in `?a=1&copy=2` the ampersand is bare, and stays."""
    if "&" not in text:
        return text
    return _ENTITY.sub(lambda m: unescape(m[0]) if m[1][0] == "#" else html5.get(m[1], m[0]), text)
