"""Inflates as much of a body as its reading needs, never more than its cap, and reads it."""

from collections.abc import AsyncIterable, Awaitable, Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from zlib_ng import zlib_ng

from brokenly.model.trace import Failure, Landing
from brokenly.net.http.answer import Answer

Watch = Callable[[bytearray], Landing | None]  # gives what a growing body says, once that is settled

MAX_PAGE_BYTES = 16 * 1024 * 1024
_PIECE, _WATCHED_PIECE = 1024 * 1024, 32 * 1024
_GZIP_OR_ZLIB = 32 + zlib_ng.MAX_WBITS


@dataclass(frozen=True, eq=False)
class Reading:
    """How much of a response to download, and what to make of it. None of this runs on the event loop."""

    limit: int = MAX_PAGE_BYTES
    watch: Callable[[Answer], Watch] | None = None
    read: Callable[[Answer], Landing] | None = None  # if given, only markup is downloaded
    keeps_body: bool = True  # one that does not may be pickled, and done in another process
    # Takes a large body as it is sent.
    save: Callable[[AsyncIterable[bytes]], Awaitable[None]] | None = None


class Transfer(Enum):
    GOING_ON = auto()
    STOPPED = auto()
    ENDED = auto()


def read_body(reading: Reading, head: Answer, sent: bytes, transfer: Transfer) -> Answer | None:
    """`head` with what was `sent` after it. None if the download is going on, and more of it is needed."""
    answer, body = replace(head), bytearray()
    inflater = zlib_ng.decompressobj(_GZIP_OR_ZLIB) if head.is_packed else None
    watch = reading.watch(head) if reading.watch and sent else None
    is_enough = False
    try:
        for piece in _pieces(sent, inflater, _WATCHED_PIECE if watch else _PIECE):
            body += piece
            answer.landing = watch(body) if watch else None
            if is_enough := answer.landing is not None or len(body) > reading.limit:
                break
    except zlib_ng.error:  # type: ignore[misc]  # its stub declares an instance
        answer.failure = answer.failure or Failure.BAD_RESPONSE
    if is_enough and answer.failure is not Failure.PROXY:
        answer.failure = None  # a later fault has lost nothing
    elif transfer is Transfer.GOING_ON and not answer.failure:
        return None

    answer.size = len(body)
    answer.complete = transfer is Transfer.ENDED and not is_enough and (not inflater or inflater.eof)
    if answer.failure:
        answer.landing = None
    if reading.keeps_body or not answer.landing:
        answer.body = bytes(body)
    if reading.read and not (answer.landing or answer.failure or answer.redirects):
        answer.landing = reading.read(answer)
    if not reading.keeps_body:
        answer.body, answer.page = b"", None
    return answer


def _pieces(sent: bytes, inflater: "zlib_ng._Decompress | None", size: int) -> Iterator[bytes | memoryview]:
    # The inflater copies what it has not used yet, so it is given little at a time.
    for start in range(0, len(sent), size):
        data: bytes | memoryview = memoryview(sent)[start : start + size]
        if not inflater:
            yield data
        while inflater and not inflater.eof and (piece := inflater.decompress(data, size)):
            yield piece
            data = inflater.unconsumed_tail
