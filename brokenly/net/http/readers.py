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

_LONG_BACKLOG = 12
_HELPERS_BACKLOG = 3  # or it would stand idle until the event loop came round to it
# Inflating and parsing leave the interpreter free, but more threads than this only contend for it.
_threads = ThreadPoolExecutor(2, "reader")
_helper = ThreadPoolExecutor(1, "helper")
logger = logging.getLogger(__name__)


async def off_the_loop(work: Callable[[*Given], T], *given: *Given) -> T:
    return await asyncio.get_running_loop().run_in_executor(_threads, work, *given)


class Readers:
    def __init__(self) -> None:
        self._process: ReaderProcess | None = None
        self._started = AsyncExitStack()
        self._with_helper = 0

    @asynccontextmanager
    async def with_process(self) -> AsyncIterator[None]:
        """Reading is half of a scan's work, and threads leave most of it on the event loop's core."""
        try:
            self._process = await self._started.enter_async_context(started_reader())
        except OSError:
            logger.warning("no process could be started to read pages", exc_info=True)
        try:
            yield
        finally:
            await self.end_process()

    async def end_process(self) -> None:
        self._process = None
        await self._started.aclose()

    async def read(self, reading: Reading, head: Answer, sent: bytes, transfer: Transfer) -> Answer | None:
        """As `read_body`. What the process fails at is done here, so its death loses nothing."""
        given, process = (reading, head, sent, transfer), self._process
        if not sent:
            return read_body(*given)
        # A small scan need not wait for the process to start.
        if process and process.has_started and not reading.keeps_body:
            if process.backlog >= _LONG_BACKLOG and self._with_helper < _HELPERS_BACKLOG:
                return await self._help_with(*given)
            with suppress(ChildProcessError):
                return await process.read(*given)
        return await off_the_loop(read_body, *given)

    async def _help_with(self, *given: *tuple[Reading, Answer, bytes, Transfer]) -> Answer | None:
        """While the process is far behind, one thread lends a hand."""
        self._with_helper += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(_helper, read_body, *given)
        finally:
            self._with_helper -= 1
