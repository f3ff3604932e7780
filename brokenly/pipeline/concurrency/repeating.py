"""Repeats an action for as long as a block of work lasts."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager


@asynccontextmanager
async def repeating(action: Callable[[], Awaitable[None]], seconds: float) -> AsyncIterator[None]:
    """Does `action` at intervals beside the block, which its failure ends."""

    async def repeat() -> None:
        wait = seconds / 16  # sooner at first, as the next stage may be waiting for its first work
        while True:
            await asyncio.sleep(wait)
            await action()
            wait = min(seconds, wait * 1.3)

    async with asyncio.TaskGroup() as group:
        task = group.create_task(repeat())
        yield
        task.cancel()
