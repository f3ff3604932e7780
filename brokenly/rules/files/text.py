"""Between a file's bytes and its text, with nothing lost either way."""

import re
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

from w3lib.encoding import read_bom

from brokenly.model.errors import InvalidInput
from brokenly.rules.edits.values import Syntax

_SYNTAXES = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd", ".mkdn", ".mdoc"), Syntax.MARKDOWN),
    ".mdx": Syntax.MDX,
    **dict.fromkeys((".html", ".htm"), Syntax.TEMPLATE),
}
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def syntax_of(name: str) -> Syntax | None:
    """None for a file that is not read."""
    return _SYNTAXES.get(name[name.rfind(".") :].lower())


@dataclass(frozen=True, slots=True)
class Encoding:
    """Bytes that are not UTF-8 are carried through the text as Python's escapes, and so come back whole."""

    name: str
    mark: bytes

    @classmethod
    def of(cls, content: bytes) -> Self:
        name, mark = read_bom(content)
        return cls(name or "utf-8", mark or b"")

    def text_of(self, content: bytes) -> str:
        try:
            text = content[len(self.mark) :].decode(self.name, self._errors)
        except UnicodeDecodeError:
            raise InvalidInput("Its text is cut off or garbled. Save it again, as UTF-8.") from None
        if text.count("\0", 0, 1000) > 2:
            raise InvalidInput("It does not hold plain text. Save it again, as UTF-8.")
        return text

    def bytes_of(self, text: str) -> bytes:
        return self.mark + text.encode(self.name, self._errors)

    @property
    def _errors(self) -> str:
        return "surrogateescape" if self.name == "utf-8" else "surrogatepass"


def legible(text: str) -> str:
    """With each byte that was not UTF-8 as Windows and Latin-1 mean it. The length stays the same."""
    text = text.replace("\0", " ")
    with suppress(UnicodeEncodeError):  # much the quickest way to see that there is none
        text.encode()
        return text
    return _STRAY_BYTE.sub(lambda stray: bytes([ord(stray[0]) & 0xFF]).decode("cp1252", "replace"), text)


class Lines:
    def __init__(self, text: str) -> None:
        self._starts = list(accumulate(len(line) + 1 for line in text.split("\n")))

    def at(self, position: int) -> int:
        return bisect_right(self._starts, position) + 1
