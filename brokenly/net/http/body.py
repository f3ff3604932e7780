"""Downloads as much of a body as its reader needs, and never more than its cap."""

import asyncio
from collections.abc import AsyncIterable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from zlib_ng import zlib_ng

from brokenly.model.trace import Landing

T = TypeVar("T")
Given = TypeVarTuple("Given")
Watch = Callable[[bytearray], Landing | None]  # gives what a growing body says, once that is settled

_PIECE, _WATCHED_PIECE = 1024 * 1024, 64 * 1024
# Reading to the end keeps the connection, which is cheaper than a new handshake up to about here.
_WORTH_TAKING_WHOLE = 512 * 1024
_WORTH_A_THREAD = 48 * 1024
_GZIP_OR_ZLIB = 32 + zlib_ng.MAX_WBITS
# Inflating and parsing leave the interpreter free, but more threads than this only contend for it.
_readers = ThreadPoolExecutor(2, "reader")


async def off_the_loop(work: Callable[[*Given], T], *given: *Given) -> T:
    return await asyncio.get_running_loop().run_in_executor(_readers, work, *given)


class BodyReader:
    def __init__(self, limit: int) -> None:
        self.body = bytearray()
        self.landing: Landing | None = None  # the watch's answer
        self._limit = limit
        self._watch: Watch | None = None
        self._inflater: zlib_ng._Decompress | None = None
        self._received = bytearray()
        self._ended = False

    @property
    def settled(self) -> bool:
        """The reader needs nothing more, so a later fault loses nothing."""
        return self.landing is not None or len(self.body) > self._limit

    @property
    def is_empty(self) -> bool:
        return not (self.body or self._received)

    @property
    def complete(self) -> bool:
        return self._ended and not self.settled and (self._inflater is None or self._inflater.eof)

    async def receive(
        self,
        chunks: AsyncIterable[bytes],
        headers: Mapping[str, str],
        watch: Watch | None,
        deadline: asyncio.Timeout,
    ) -> None:
        """A short body is only gathered. Any other is read as it comes, so that it can be stopped."""
        self._watch = watch
        if headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate"):
            self._inflater = zlib_ng.decompressobj(_GZIP_OR_ZLIB)
        length = headers.get("content-length", "")
        is_short = (
            length.isdecimal() and "transfer-encoding" not in headers and int(length) <= _WORTH_TAKING_WHOLE
        )
        async for chunk in chunks:
            self._received += chunk
            if not is_short and len(self._received) >= _WORTH_A_THREAD:
                await self._read_in_own_time(deadline)
                if self.settled:
                    return
        self._ended = True

    async def _read_in_own_time(self, deadline: asyncio.Timeout) -> None:
        """Waiting for a thread is not the server's fault, so the clock stops."""
        now = asyncio.get_running_loop().time
        left = (deadline.when() or 0) - now()
        deadline.reschedule(None)
        await off_the_loop(self.read)
        deadline.reschedule(now() + left)

    def read(self) -> None:
        """Inflates what has been received, until the reader has enough."""
        data, self._received = bytes(self._received), bytearray()
        size = _WATCHED_PIECE if self._watch else _PIECE
        while not self.settled and (
            piece := self._inflater.decompress(data, size) if self._inflater else data
        ):
            self.body += piece
            self.landing = self._watch(self.body) if self._watch else None
            if not self._inflater or self._inflater.eof:
                return
            data = self._inflater.unconsumed_tail
