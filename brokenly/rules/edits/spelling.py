"""The spellings of one address: comparing them, reading through escapes, and writing with the same ones."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable
from html import unescape
from html.entities import html5
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from brokenly.rules.urls.mistyped import corrected
from brokenly.rules.urls.urls import is_web, origin_of, resolve

# Escaping any other character changes nothing for a shop, and renderers do it as they please.
_MEANINGFUL_ESCAPE = re.compile(r"(%(?:2[3456bcf]|3[abdf]|40))", re.IGNORECASE)
ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")
_JSON_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])')
_AMPERSAND = re.compile(r"&(?:amp;|#0*38;|#x0*26;)?", re.IGNORECASE)
# What could end an attribute, tag, string or shortcode, or start one.
_NOT_INERT = re.compile(r"""[\s"'<>\[\]{}\\`\x00-\x1f\x7f]""")


def link_key(url: str) -> str:
    """Equal for two spellings of one address, and itself one. A mistyped address equals only itself."""
    normal = resolve(url, url) if is_web(url) and not corrected(url) else None
    if normal is None:
        return url
    origin = origin_of(normal)
    parts = _MEANINGFUL_ESCAPE.split(normal.removeprefix(origin))
    return origin + "".join(
        part.upper() if index % 2 else quote(unquote_to_bytes(part), safe="/?#&=+%:;,@$!*()")
        for index, part in enumerate(parts)
    )


def inert(url: str) -> str:
    """The same address, with nothing in it that markup could take for its own."""
    return _NOT_INERT.sub(lambda found: quote(found[0]), url)


class Splice(NamedTuple):
    start: int
    end: int
    text: str = ""


class Layer:
    """A part of a text with one kind of escape undone, which can carry a change back out to the document."""

    def __init__(self, text: str) -> None:
        self.text = text

    def outward(self, splice: Splice) -> Splice:
        return splice


class Unescaped(Layer):
    def __init__(
        self, outer: Layer, start: int, end: int, escape: re.Pattern[str], meaning: Callable[[str], str]
    ) -> None:
        self._outer = outer
        self._inner_ends, self._outer_ends = [0], [start]
        pieces = []
        for found in escape.finditer(outer.text, start, end):
            pieces.append(outer.text[self._outer_ends[-1] : found.start()] + meaning(found[0]))
            self._inner_ends.append(self._inner_ends[-1] + len(pieces[-1]))
            self._outer_ends.append(found.end())
        super().__init__("".join(pieces) + outer.text[self._outer_ends[-1] : end])

    def outward(self, splice: Splice) -> Splice:
        start, end = self._outside(splice.start), self._outside(splice.end)
        return self._outer.outward(
            Splice(start, end, self._escaped(splice.text, self._outer.text[start:end]))
        )

    def _outside(self, position: int) -> int:
        escape = bisect_right(self._inner_ends, position) - 1
        return self._outer_ends[escape] + position - self._inner_ends[escape]

    def _escaped(self, text: str, replaced: str) -> str:
        raise NotImplementedError


class HtmlText(Unescaped):
    """`ampersand` is how to write one where the replaced text shows no habit."""

    def __init__(self, outer: Layer, start: int, end: int, ampersand: str = "&amp;") -> None:
        super().__init__(outer, start, end, ENTITY, entity_meaning)
        self.ampersand = ampersand

    def _escaped(self, text: str, replaced: str) -> str:
        habit = _AMPERSAND.search(replaced)
        ampersand = habit[0] if habit else self.ampersand
        if ampersand == "&" and ENTITY.search(text):
            ampersand = "&amp;"
        return text.replace("&", ampersand).replace('"', "&quot;")


class JsonString(Unescaped):
    """In a block's comment, WordPress also escapes whatever HTML would notice."""

    def __init__(self, outer: Layer, start: int, end: int, in_comment: bool) -> None:
        super().__init__(outer, start, end, _JSON_ESCAPE, lambda escape: str(json.loads(f'"{escape}"')))
        self._in_comment = in_comment

    def _escaped(self, text: str, replaced: str) -> str:
        text = text.replace("\\", "\\\\").replace('"', r"\u0022" if self._in_comment else r"\"")
        if r"\/" in replaced:
            text = text.replace("/", r"\/")
        if r"\u0026" in replaced or (self._in_comment and "&" not in replaced):
            text = text.replace("&", r"\u0026")
        return text.replace("--", r"\u002d\u002d") if self._in_comment else text


def entity_meaning(entity: str) -> str:
    return unescape(entity) if entity[1] == "#" else html5.get(entity[1:], entity)
