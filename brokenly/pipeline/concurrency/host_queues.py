"""A queue of work for each host, so that a slow host holds up nothing but its own."""

import asyncio
import heapq
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from itertools import count
from time import monotonic
from typing import Generic, TypeVar

T = TypeVar("T")
_MOST_WORKERS = 1500  # beyond this, a host that has none waits for one


@dataclass(slots=True)
class _Queue(Generic[T]):
    waiting: list[tuple[float, int, T]] = field(default_factory=list)  # a heap
    workers: int = 0
    done: int = 0
    since: float = field(default_factory=monotonic)


class HostQueues(Generic[T]):
    def __init__(self, group: asyncio.TaskGroup, width: int, handle: Callable[[T], Awaitable[None]]) -> None:
        self._group, self._width, self._handle = group, width, handle
        self._queues: dict[str, _Queue[T]] = {}
        self._arrivals = count()
        self._running = 0
        self._unstaffed: deque[str] = deque()
        self._idle = asyncio.Event()
        self._idle.set()

    def submit(self, host: str, work: T, urgency: float = 0) -> None:
        is_new = host not in self._queues
        if is_new:
            self._queues[host] = _Queue()
        queue = self._queues[host]
        heapq.heappush(queue.waiting, (-urgency, next(self._arrivals), work))
        self._idle.clear()
        # Half of the workers are kept for hosts that have none.
        if self._running < (_MOST_WORKERS if is_new else _MOST_WORKERS // 2):
            if queue.workers < self._width:
                self._start(host)
        elif is_new:
            self._unstaffed.append(host)

    async def idle(self) -> None:
        await self._idle.wait()

    def seconds_left(self) -> float:
        """For the slowest host, at the rate that it has kept so far."""
        now, begun = monotonic(), (queue for queue in self._queues.values() if queue.done)
        return max(((len(q.waiting) + q.workers) * (now - q.since) / q.done for q in begun), default=0)

    def _start(self, host: str) -> None:
        if queue := self._queues.get(host):
            queue.workers += 1
            self._running += 1
            self._group.create_task(self._work(host, queue))

    async def _work(self, host: str, queue: _Queue[T]) -> None:
        while queue.waiting:
            if len(queue.waiting) > 1 and queue.workers < self._width and self._running < _MOST_WORKERS // 2:
                self._start(host)
            await self._handle(heapq.heappop(queue.waiting)[-1])
            queue.done += 1
        queue.workers -= 1
        self._running -= 1
        if not queue.workers:
            del self._queues[host]
        while self._unstaffed and self._running < _MOST_WORKERS:
            self._start(self._unstaffed.popleft())
        if not self._running:
            self._idle.set()
