"""A sitemap's bytes as text, inflated and decoded a piece at a time."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from threading import Lock

from w3lib.encoding import html_encoding
from zlib_ng import zlib_ng

MAX_SITEMAP_BYTES = 64 * 1024 * 1024
DAMAGED = "the file is cut off or damaged"
_PIECE = 256 * 1024
_GZIP = b"\x1f\x8b"


class Incomplete(Exception):
    """Reading cannot go on. What was read so far stands."""


@dataclass(slots=True)
class ByteBudget:
    """What one or more sitemaps may inflate to. Readers in several threads may share it."""

    limit: int
    spent: int = 0
    _lock: Lock = field(default_factory=Lock, repr=False, compare=False)

    def spend(self, size: int) -> None:
        with self._lock:
            self.spent += size
        if self.spent > self.limit:
            raise Incomplete(f"the site's sitemaps together are larger than {self.limit / 2**20:,.0f} MB")


def text_pieces(body: bytes, budget: ByteBudget | None = None) -> Iterator[str]:
    return _decoded(_inflated(body, budget))


def _inflated(body: bytes, budget: ByteBudget | None) -> Iterator[bytes]:
    pieces: Iterator[bytes] = (body[start : start + _PIECE] for start in range(0, len(body), _PIECE))
    for _layer in range(2):  # a .gz file is often compressed again on its way
        first = next(pieces, b"")
        pieces = chain([first], pieces)
        if first.startswith(_GZIP):
            pieces = _gathered(_gunzipped(_capped(pieces, budget)))
    return _capped(pieces, budget)


def _capped(pieces: Iterator[bytes], budget: ByteBudget | None) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > MAX_SITEMAP_BYTES:
            raise Incomplete(f"it is larger than {MAX_SITEMAP_BYTES // 2**20} MB")
        if budget:
            budget.spend(len(piece))
        yield piece


def _gathered(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """A file gzipped in many small parts must still open with a piece that shows its format."""
    gathered = bytearray()
    try:
        for piece in pieces:
            gathered += piece
            if len(gathered) >= _PIECE:
                yield bytes(gathered)
                gathered.clear()
    except Incomplete:
        if gathered:
            yield bytes(gathered)
        raise
    yield bytes(gathered)


def _gunzipped(pieces: Iterator[bytes]) -> Iterator[bytes]:
    inflater = zlib_ng.decompressobj(wbits=31)
    for data in pieces:
        while True:
            if inflater.eof:
                if not data:
                    break
                if not data.startswith(_GZIP[: len(data)]):
                    return  # padding, or a cache plug-in's comment
                inflater = zlib_ng.decompressobj(wbits=31)
            try:
                piece = inflater.decompress(data, _PIECE)
            except zlib_ng.error:  # type: ignore[misc]  # its stub declares an instance
                raise Incomplete(DAMAGED) from None
            data = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
            if piece:
                yield piece
            elif not data:
                break
    if not inflater.eof:
        raise Incomplete(DAMAGED)


def _decoded(pieces: Iterator[bytes]) -> Iterator[str]:
    first = next(pieces, b"")
    # Cut at a tag or line, since half a character would pass for another encoding.
    sample = first if len(first) < _PIECE else first[: max(first.rfind(b"<"), first.rfind(b"\n"), 4)]
    encoding = html_encoding(None, sample.lstrip() + b"\n")  # the detector crashes on a final "<meta"
    try:
        text = codecs.iterdecode(chain([first], pieces), encoding, "replace")
        yield from (piece.replace("\ufeff", "") for piece in text)
    except (LookupError, UnicodeError):  # an encoding that browsers refuse, or an endless escape in one
        raise Incomplete(DAMAGED) from None
