"""Work that goes on beside the web, on a thread and event loop of its own so that pages stay quick."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any

import uvloop

from brokenly.pipeline.run import WorkerContext
from brokenly.service.workers.runner import run_jobs
from brokenly.service.workers.scheduler import scheduling


async def unattended(context: WorkerContext, take_jobs: bool) -> None:
    """Schedules, sends mail and, if asked, runs jobs, until it is cancelled."""
    async with scheduling(context.db, context.settings):
        if not take_jobs:
            await asyncio.Event().wait()
        elif context.db.is_postgres:
            from brokenly.service.workers.queue import work_queue

            await work_queue(context)
        else:
            await run_jobs(context)


@contextmanager
def in_background(
    work: Coroutine[Any, Any, None], on_end: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Leaving the block cancels `work`, waits for it, and raises what it failed with, if anything."""
    started: Future[asyncio.Task[None]] = Future()

    async def watch() -> None:
        task = asyncio.create_task(work)
        started.set_result(task)
        await asyncio.wait([task])
        on_end()

    thread = Thread(target=lambda: uvloop.run(watch()), name="background")
    thread.start()
    task = started.result()
    try:
        yield
    finally:
        with suppress(RuntimeError):  # its loop has closed already
            task.get_loop().call_soon_threadsafe(task.cancel)
        thread.join()
    if not task.cancelled():
        task.result()
