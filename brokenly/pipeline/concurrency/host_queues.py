"""A queue of work for each host, so that a slow host holds up nothing but its own."""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

T = TypeVar("T")
_MOST_WORKERS = 1500  # beyond this, a host that has none waits for one


class HostQueues(Generic[T]):
    def __init__(self, group: asyncio.TaskGroup, width: int, handle: Callable[[T], Awaitable[None]]) -> None:
        self._group, self._width, self._handle = group, width, handle
        self._queues: dict[str, deque[T]] = {}
        self._workers: Counter[str] = Counter()
        self._running = 0
        self._unstaffed: deque[str] = deque()
        self._idle = asyncio.Event()
        self._idle.set()

    def submit(self, host: str, work: T) -> None:
        is_new = host not in self._queues
        self._queues.setdefault(host, deque()).append(work)
        self._idle.clear()
        # Half of the workers are kept for hosts that have none.
        if self._running < (_MOST_WORKERS if is_new else _MOST_WORKERS // 2):
            if self._workers[host] < self._width:
                self._start(host)
        elif is_new:
            self._unstaffed.append(host)

    async def idle(self) -> None:
        await self._idle.wait()

    def _start(self, host: str) -> None:
        self._workers[host] += 1
        self._running += 1
        self._group.create_task(self._work(host))

    async def _work(self, host: str) -> None:
        queue = self._queues.get(host, deque())
        while queue:
            if len(queue) > 1 and self._workers[host] < self._width and self._running < _MOST_WORKERS // 2:
                self._start(host)
            await self._handle(queue.popleft())
        self._workers[host] -= 1
        self._running -= 1
        if not self._workers[host]:
            del self._workers[host]
            self._queues.pop(host, None)
        if self._unstaffed:
            self._start(self._unstaffed.popleft())
        if not self._running:
            self._idle.set()
