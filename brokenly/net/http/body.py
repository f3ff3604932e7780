"""Downloads as much of a body as its reader needs, and never more than its cap."""

from collections.abc import Callable

import httpx
from zlib_ng import zlib_ng

_PIECE = 96 * 1024
# Reading to the end keeps the connection, which is cheaper than a new handshake up to about here.
_WORTH_TAKING_WHOLE = 512 * 1024
_GZIP_OR_ZLIB = 32 + zlib_ng.MAX_WBITS


class BodyReader:
    def __init__(self, limit: int, has_enough: Callable[[bytearray], bool] | None = None) -> None:
        self.body = bytearray()
        self.settled = False  # the reader needs nothing more, so a later fault loses nothing
        self._limit, self._has_enough = limit, has_enough
        self._inflater: zlib_ng._Decompress | None = None
        self._received: list[bytes] = []
        self._ended = False

    @property
    def complete(self) -> bool:
        return self._ended and not self.settled and (self._inflater is None or self._inflater.eof)

    async def receive(self, response: httpx.Response, headers: dict[str, str]) -> None:
        """A short body is only gathered. Any other is read as it comes, so that it can be stopped."""
        if headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate"):
            self._inflater = zlib_ng.decompressobj(_GZIP_OR_ZLIB)
        length = headers.get("content-length", "")
        is_short = (
            length.isdecimal() and "transfer-encoding" not in headers and int(length) <= _WORTH_TAKING_WHOLE
        )
        assert isinstance(response.stream, httpx.AsyncByteStream)
        async for chunk in response.stream:
            self._received.append(chunk)
            if not is_short:
                self.read()
                if self.settled:
                    return
        self._ended = True

    def read(self) -> None:
        """Inflates what has been received, until the reader has enough."""
        data, self._received = b"".join(self._received), []
        while not self.settled and (
            piece := self._inflater.decompress(data, _PIECE) if self._inflater else data
        ):
            self.body += piece
            self.settled = len(self.body) > self._limit or bool(
                self._has_enough and self._has_enough(self.body)
            )
            if not self._inflater or self._inflater.eof:
                return
            data = self._inflater.unconsumed_tail
