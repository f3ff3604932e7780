"""Gathers results, and commits them a batch at a time."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Generic, Self, TypeVar

from brokenly.pipeline.concurrency.repeating import repeating

T = TypeVar("T")
_SIZE = 400


class Batches(Generic[T]):
    def __init__(self, save: Callable[[list[T]], Awaitable[None]], seconds: float) -> None:
        """A commit has a cost of its own, however little it holds, so `seconds` pass between them."""
        self._save, self._seconds = save, seconds
        self._items: list[T] = []
        self._begun = asyncio.Event()
        self._saving = asyncio.Lock()

    async def add(self, item: T) -> None:
        self._items.append(item)
        self._begun.set()
        if len(self._items) >= _SIZE:
            await self.flush()

    async def flush(self) -> None:
        """What is added meanwhile waits, or a busy job would commit a few items at a time without pause."""
        async with self._saving:
            for _ in range(0, len(self._items), _SIZE):
                batch, self._items = self._items[:_SIZE], self._items[_SIZE:]
                await self._save(batch)

    async def _flush_once_begun(self) -> None:
        """So the first item is saved at once, and the quick first intervals are not spent on nothing."""
        await self._begun.wait()
        await self.flush()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        """However the block is left, what was added is saved."""
        try:
            async with repeating(self._flush_once_begun, self._seconds):
                yield self
                await self.flush()
        finally:
            await self.flush()
