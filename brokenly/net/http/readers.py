"""Where bodies are read: in a process beside this one, if the job has one, and else in threads."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TypeVar, TypeVarTuple

from brokenly.net.http.answer import Answer
from brokenly.net.http.body import Reading, Transfer, read_body
from brokenly.net.http.reader_process import ReaderProcess, started_reader

T = TypeVar("T")
Given = TypeVarTuple("Given")

_LONG_BACKLOG = 4
# Inflating and parsing leave the interpreter free, but more threads than this only contend for it.
_threads = ThreadPoolExecutor(2, "reader")
logger = logging.getLogger(__name__)


async def off_the_loop(work: Callable[[*Given], T], *given: *Given) -> T:
    return await asyncio.get_running_loop().run_in_executor(_threads, work, *given)


class Readers:
    def __init__(self) -> None:
        self._process: ReaderProcess | None = None
        self._in_threads = 0

    @asynccontextmanager
    async def with_process(self) -> AsyncIterator[None]:
        """Reading is half of a scan's work, and threads leave most of it on the event loop's core."""
        async with AsyncExitStack() as stack:
            try:
                self._process = await stack.enter_async_context(started_reader())
            except OSError:
                logger.warning("no process could be started to read pages", exc_info=True)
            yield

    async def read(self, reading: Reading, head: Answer, sent: bytes, transfer: Transfer) -> Answer | None:
        """As `read_body`. What the process fails at is done here, so its death loses nothing."""
        if not sent:
            return read_body(reading, head, sent, transfer)
        if not reading.keeps_body and (process := self._free_process()):
            with suppress(ChildProcessError):
                return await process.read(reading, head, sent, transfer)
        self._in_threads += 1
        try:
            return await off_the_loop(read_body, reading, head, sent, transfer)
        finally:
            self._in_threads -= 1

    def _free_process(self) -> ReaderProcess | None:
        """A small scan need not wait for it to start. While it is far behind, one thread lends a hand."""
        if not (process := self._process) or not process.has_started:
            return None
        return process if self._in_threads or process.backlog < _LONG_BACKLOG else None
