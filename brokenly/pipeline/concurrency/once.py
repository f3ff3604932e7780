"""Work that many tasks may want, and only the first does."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Once(Generic[Key, Value]):
    def __init__(self) -> None:
        self._done: dict[Key, Value] = {}
        self._under_way: dict[Key, asyncio.Event] = {}

    async def get(self, key: Key, work: Callable[[], Awaitable[Value]]) -> Value:
        """If the work raises, the next task that wants it tries again."""
        while under_way := self._under_way.get(key):
            await under_way.wait()
        if key not in self._done:
            self._under_way[key] = asyncio.Event()
            try:
                self._done[key] = await work()
            finally:
                self._under_way.pop(key).set()
        return self._done[key]
