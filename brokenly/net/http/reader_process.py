"""A process that reads bodies for one scan. It answers in order, and ends when its input does.

Requests are sent without waiting for it to be free. The standard pools wait, and their workers then stand
idle whenever the event loop is busy.
"""

import asyncio
import gc
import logging
import os
import pickle
import sys
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from subprocess import DEVNULL, PIPE, Popen

from brokenly.net.http.answer import Answer
from brokenly.net.http.body import Reading, Transfer, read_body

_STARTED, _LENGTH_BYTES = b"\n", 4
_PIPE_BYTES = 1024 * 1024  # all that one turn of the event loop can hand over
logger = logging.getLogger(__name__)


class ReaderProcess:
    has_started = False

    def __init__(self, requests: asyncio.WriteTransport, replies: asyncio.StreamReader) -> None:
        self._requests, self._replies = requests, replies
        self._numbers: dict[Reading, int] = {}
        self._waiting: deque[asyncio.Future[Answer | None]] = deque()

    @property
    def backlog(self) -> int:
        return len(self._waiting)

    async def read(self, reading: Reading, head: Answer, sent: bytes, transfer: Transfer) -> Answer | None:
        """As `read_body`, or else raises ChildProcessError."""
        if self._requests.is_closing():
            raise ChildProcessError
        new = None if reading in self._numbers else reading  # sent once, as it may hold a site's addresses
        number = self._numbers.setdefault(reading, len(self._numbers))
        self._requests.writelines([_framed((number, new, head, len(sent), transfer)), sent])
        reply: asyncio.Future[Answer | None] = asyncio.get_running_loop().create_future()
        self._waiting.append(reply)
        return await reply

    async def listen(self) -> None:
        try:
            await self._replies.readexactly(len(_STARTED))
            self.has_started = True
            while True:
                length = int.from_bytes(await self._replies.readexactly(_LENGTH_BYTES))
                self._answer(pickle.loads(await self._replies.readexactly(length)))
        except (asyncio.IncompleteReadError, OSError):
            logger.warning("the process that read pages has gone, so the scan reads them itself")
        finally:
            if not self._requests.is_closing():
                self._requests.abort()
            while self._waiting:
                self._answer(ChildProcessError())

    def _answer(self, outcome: Answer | ChildProcessError | None) -> None:
        if (reply := self._waiting.popleft()).cancelled():
            return
        if isinstance(outcome, ChildProcessError):
            reply.set_exception(outcome)
        else:
            reply.set_result(outcome)


@asynccontextmanager
async def started_reader() -> AsyncIterator[ReaderProcess]:
    loop, replies = asyncio.get_running_loop(), asyncio.StreamReader()
    child = _start()
    try:
        requests, _ = await loop.connect_write_pipe(asyncio.Protocol, child.stdin)
        pipe, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(replies), child.stdout)
        process = ReaderProcess(requests, replies)
        listening = asyncio.create_task(process.listen())
        try:
            yield process
        finally:
            listening.cancel()
            pipe.close()
    finally:
        child.kill()
        await asyncio.to_thread(child.wait)


def _start() -> Popen[bytes]:
    return Popen(
        (sys.executable, "-P", "-m", __name__),
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,  # a fault is met again, and logged, when the scan reads that page itself
        pipesize=_PIPE_BYTES,
        process_group=0,  # Ctrl-C is for the scan to handle
    )


def _framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(_LENGTH_BYTES) + data


def _serve() -> None:
    import brokenly.net.http.readings  # noqa: F401 (loaded while the scan is still finding its pages)

    gc.freeze()
    gc.set_threshold(50_000)
    known: dict[int, Reading] = {}
    with open(0, "rb") as requests, open(1, "wb") as replies:
        os.write(1, _STARTED)
        while length := int.from_bytes(requests.read(_LENGTH_BYTES)):
            number, new, head, size, transfer = pickle.loads(requests.read(length))
            reading, sent = known.setdefault(number, new), requests.read(size)
            try:
                reply = _framed(read_body(reading, head, sent, transfer))
            except Exception:
                reply = _framed(ChildProcessError())
            replies.write(reply)
            replies.flush()


if __name__ == "__main__":
    _serve()
