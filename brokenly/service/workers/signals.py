"""Stopping cleanly on Ctrl-C or SIGTERM."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any

INTERRUPTIONS = (signal.SIGINT, signal.SIGTERM)


async def until_signal(work: Coroutine[Any, Any, object]) -> bool:
    """Says whether `work` was interrupted. It is cancelled once only, so that it can tidy up."""
    task, loop = asyncio.create_task(work), asyncio.get_running_loop()
    for interruption in INTERRUPTIONS:
        loop.add_signal_handler(interruption, lambda: task.cancelling() or task.cancel())
    await asyncio.wait([task])
    for interruption in INTERRUPTIONS:
        loop.remove_signal_handler(interruption)
    if not task.cancelled():
        task.result()
    return task.cancelled()
