"""Downloads as much of a body as its reader needs, and never more than its cap."""

from collections.abc import Callable

import httpx
from zlib_ng import zlib_ng

_PIECE = 96 * 1024
# Reading on to the end keeps the connection, which is cheaper than a new handshake up to about here.
_WORTH_DRAINING = 512 * 1024
_GZIP_OR_ZLIB = 32 + zlib_ng.MAX_WBITS


class Download:
    def __init__(self, limit: int, has_enough: Callable[[bytearray], bool] | None = None) -> None:
        self.body = bytearray()
        self.complete = False
        self.settled = False  # the reader needs nothing more, so a later fault loses nothing
        self._limit, self._has_enough = limit, has_enough

    async def read(self, response: httpx.Response, headers: dict[str, str]) -> None:
        compressed = headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
        inflater = zlib_ng.decompressobj(_GZIP_OR_ZLIB) if compressed else None
        length = headers.get("content-length", "")
        remaining = int(length) if length.isdecimal() else None
        assert isinstance(response.stream, httpx.AsyncByteStream)
        async for chunk in response.stream:
            if remaining is not None:
                remaining -= len(chunk)
            if not self.settled:
                self._take(chunk, inflater)
            if self.settled and (remaining is None or remaining > _WORTH_DRAINING):
                return
        self.complete = not self.settled and (inflater is None or inflater.eof)

    def _take(self, chunk: bytes, inflater: "zlib_ng._Decompress | None") -> None:
        while True:
            piece = inflater.decompress(chunk, _PIECE) if inflater else chunk
            self.body += piece
            if len(self.body) > self._limit or (self._has_enough and self._has_enough(self.body)):
                self.settled = True
                return
            if not inflater or inflater.eof or len(piece) < _PIECE:
                return
            chunk = inflater.unconsumed_tail
