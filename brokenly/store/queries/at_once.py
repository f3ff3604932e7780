"""Gives a spare core to the database. Each read opens its own session, so the caller must hold none."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

First = TypeVar("First")
Second = TypeVar("Second")

_SPARE_CORES = ThreadPoolExecutor(max(1, (os.cpu_count() or 1) - 1), thread_name_prefix="read")


def at_once(first: Callable[[], First], second: Callable[[], Second]) -> tuple[First, Second]:
    """With no core to spare, they take turns."""
    later = _begun(second)
    return first(), later()


def read_ahead(read: Callable[[First], Second], keys: Iterable[First]) -> Iterator[Second]:
    """Like `map`, but reads the next one while the caller uses this one."""
    reads = (_begun(partial(read, key)) for key in keys)
    current = next(reads, None)
    while current:
        result = current()
        current = next(reads, None)
        yield result


def _begun(read: Callable[[], First]) -> Callable[[], First]:
    """Gives what gets the result. That does the reading itself if no thread has come free."""
    future = _SPARE_CORES.submit(read)
    return lambda: read() if future.cancel() else future.result()
