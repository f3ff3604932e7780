"""The addresses in a sitemap: XML, RSS, Atom or text, gzipped or not, well-formed or not.

Real sitemaps hold bare ampersands and HTML entities, which stop a strict XML parser and make
a forgiving one corrupt URLs. So the markup is scanned here, a piece at a time. No DTD is read.
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from html.entities import html5
from itertools import chain

from isal import isal_zlib
from w3lib.encoding import html_encoding

from brokenly.rules import urls

MAX_SITEMAP_BYTES = 64 * 1024 * 1024
MAX_SITEMAP_URLS = 200_000
MAX_SITEMAP_DEPTH = 100
_MAX_TOKEN = 4 * 1024 * 1024  # one comment, CDATA section, tag or run of text
_PIECE = 256 * 1024
_GZIP = b"\x1f\x8b"
_DAMAGED = "the file is cut off or damaged"

_ROOT = re.compile(r"<(?:[\w.-]{1,40}:)?(urlset|sitemapindex|rss|feed|rdf)[\s>/]", re.IGNORECASE)
_WEB_PAGE = re.compile(r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
# Text, then one piece of markup. At the end of the input the markup may be unfinished or absent.
_TOKEN = re.compile(
    r"([^<]*+)(?:<(/?)([A-Za-z_][^\s<>/]*+)([^<>]*+)>|<!\[CDATA\[(.*?)\]\]>|<!--.*?-->"
    r"|<(?!!--|!\[CDATA\[)[^<>]*+(?:>|(?=<))|(.*))",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""\s([\w:]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_ENTITY = re.compile(r"&(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z0-9]{2,31};)")
_ENTRIES = frozenset({"url", "sitemap", "item", "entry"})


@dataclass(frozen=True, slots=True)
class Sitemap:
    pages: list[str]
    children: list[str]
    incomplete: str | None = None  # why entries may be missing


class _Incomplete(Exception):
    """Reading cannot go on. What was read so far stands."""


def parse_sitemap(url: str, body: bytes) -> Sitemap | None:
    """None if `body` is something else, such as a web page."""
    found = _Found(url)
    try:
        pieces = _decoded(_inflated(body))
        head = next((piece for piece in pieces if piece.strip()), "")
        root = _ROOT.search(head)
        if root and not _WEB_PAGE.search(head, 0, root.start()):
            _read_markup(chain([head], pieces), found)
        elif head.lstrip().startswith("<") or not _read_lines(chain([head], pieces), found):
            return None
    except _Incomplete as stop:
        return found.sitemap(str(stop))
    return found.sitemap(None)


class _Found:
    def __init__(self, base: str) -> None:
        self._base = base
        self._pages: dict[str, None] = {}
        self._children: dict[str, None] = {}

    def add(self, address: str, *, child: bool = False) -> None:
        if not urls.is_web(address):
            address = self._completed(address)
        url = urls.requestable(address)
        listed = self._children if child else self._pages
        if url and url not in listed:
            if len(self._pages) + len(self._children) >= MAX_SITEMAP_URLS:
                raise _Incomplete(f"it lists more than {MAX_SITEMAP_URLS:,} URLs")
            listed[url] = None

    def _completed(self, address: str) -> str:
        if address.partition("/")[0].lower().removeprefix("www.") == urls.bare_host(self._base):
            address = "//" + address
        return (address and urls.resolve(self._base, address)) or ""

    def sitemap(self, incomplete: str | None) -> Sitemap:
        return Sitemap(list(self._pages), list(self._children), incomplete)


def _inflated(body: bytes) -> Iterator[bytes]:
    pieces: Iterator[bytes] = (body[start : start + _PIECE] for start in range(0, len(body), _PIECE))
    for _layer in range(2):  # a .gz file is often compressed again on its way
        first = next(pieces, b"")
        pieces = _capped(chain([first], pieces))
        if first.startswith(_GZIP):
            pieces = _gunzipped(pieces)
    return _capped(pieces)


def _capped(pieces: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > MAX_SITEMAP_BYTES:
            raise _Incomplete(f"it is larger than {MAX_SITEMAP_BYTES // 2**20} MB")
        yield piece


def _gunzipped(pieces: Iterator[bytes]) -> Iterator[bytes]:
    inflater = isal_zlib.decompressobj(wbits=31)
    for data in pieces:
        while True:
            if inflater.eof:
                if not data:
                    break
                if not data.startswith(_GZIP[: len(data)]):
                    return  # padding, or a cache plug-in's comment
                inflater = isal_zlib.decompressobj(wbits=31)
            try:
                piece = inflater.decompress(data, _PIECE)
            except isal_zlib.error:
                raise _Incomplete(_DAMAGED) from None
            data = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
            if piece:
                yield piece
            elif not data:
                break
    if not inflater.eof:
        raise _Incomplete(_DAMAGED)


def _decoded(pieces: Iterator[bytes]) -> Iterator[str]:
    first = next(pieces, b"")
    # Cut at a tag or line, since half a character would pass for another encoding.
    sample = first if len(first) < _PIECE else first[: max(first.rfind(b"<"), first.rfind(b"\n"), 4)]
    encoding = html_encoding(None, sample.lstrip())
    try:
        text = codecs.iterdecode(chain([first], pieces), encoding, "replace")
        yield from (piece.replace("\ufeff", "") for piece in text)
    except LookupError:  # an encoding that browsers refuse to read
        raise _Incomplete(_DAMAGED) from None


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
    text: list[str] = field(default_factory=list)
    address: str = ""  # of an entry
    permalink: str = ""  # of a feed's item, for want of a link


def _read_markup(pieces: Iterator[str], found: _Found) -> None:
    stack: list[_Element] = []
    rest, ended, damaged = "", False, False
    for piece in pieces:
        for token in _TOKEN.finditer(rest + piece):
            text, closing, tag, attributes, cdata, unfinished = token.groups()
            if unfinished is not None:
                rest = token[0]
                break
            if stack and (cdata or (text and not text.isspace())):
                stack[-1].text.append(_unescaped(text) + _unescaped(cdata or ""))
            if not tag or not (stack or _ROOT.match(f"<{tag}>")):
                continue
            prefix, _, name = tag.lower().rpartition(":")
            if not closing:
                if len(stack) >= MAX_SITEMAP_DEPTH:
                    raise _Incomplete(f"it nests more than {MAX_SITEMAP_DEPTH} levels deep")
                stack.append(_Element(name, prefix, attributes))
                if attributes.endswith("/"):
                    _close(stack, found)
            elif stack and stack[-1].name == name:
                _close(stack, found)
            elif any(element.name == name for element in stack):
                while (closed := _close(stack, found)) != name:
                    damaged |= closed in _ENTRIES or closed == "loc"
            ended = not stack
        if len(rest) > _MAX_TOKEN:
            raise _Incomplete(_DAMAGED)
    if damaged or not ended:
        raise _Incomplete(_DAMAGED)


def _close(stack: list[_Element], found: _Found) -> str:
    element = stack.pop()
    if not stack:
        return element.name
    name, parent = element.name, stack[-1]
    if name in _ENTRIES:
        _add_entry(element, parent, found)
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
    return name


def _add_entry(entry: _Element, parent: _Element, found: _Found) -> None:
    address = entry.address
    if not address and (entry.permalink or parent.name in ("urlset", "sitemapindex")):
        bare = entry.permalink or "".join(entry.text).strip()
        address = bare if urls.is_web(bare) else ""
    if address:
        found.add(address, child=entry.name == "sitemap" or parent.name == "sitemapindex")


def _attributes(element: _Element) -> dict[str, str]:
    return {name.lower(): _unescaped(a or b) for name, a, b in _ATTRIBUTE.findall(element.attributes)}


def _unescaped(text: str) -> str:
    """Only whole entities: in `?a=1&copy=2` the ampersand is bare, and stays."""
    if "&" not in text:
        return text
    return _ENTITY.sub(lambda m: unescape(m[0]) if m[1][0] == "#" else html5.get(m[1], m[0]), text)
