"""Gathers results, and commits them a batch at a time."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Generic, Self, TypeVar

T = TypeVar("T")
_SIZE = 400
_SECONDS = 0.25


class Batches(Generic[T]):
    def __init__(self, save: Callable[[list[T]], Awaitable[None]]) -> None:
        self._save = save
        self._items: list[T] = []
        self._saving = asyncio.Lock()

    async def add(self, item: T) -> None:
        self._items.append(item)
        if len(self._items) >= _SIZE:
            await self.flush()

    async def flush(self) -> None:
        async with self._saving:
            while self._items:
                batch, self._items = self._items[:_SIZE], self._items[_SIZE:]
                await self._save(batch)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        """However the block is left, what was added is saved."""
        try:
            async with repeating(self.flush, _SECONDS):
                yield self
                await self.flush()
        finally:
            await self.flush()


@asynccontextmanager
async def repeating(action: Callable[[], Awaitable[None]], seconds: float) -> AsyncIterator[None]:
    """Does `action` at intervals beside the block, which its failure ends."""

    async def repeat() -> None:
        wait = seconds / 8  # sooner at first, as the next stage may be waiting for its first work
        while True:
            await asyncio.sleep(wait)
            await action()
            wait = min(seconds, wait * 1.3)

    async with asyncio.TaskGroup() as group:
        task = group.create_task(repeat())
        yield
        task.cancel()
