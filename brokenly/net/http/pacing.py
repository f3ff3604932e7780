"""Whose turn it is: requests at once and time between them for each host, and connections in all."""

import asyncio
import heapq
import math
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from time import monotonic
from typing import NamedTuple

from brokenly.model.options import ScanOptions
from brokenly.rules.amazon.urls import amazon_store
from brokenly.rules.urls import urls

# Books a host's next turn among several processes: (host, delay) gives the seconds to wait for it.
BookTurn = Callable[[str, float], Awaitable[float]]
REFUSALS_BEFORE_BACKING_OFF = 5
_HOSTS_REMEMBERED = 10_000
_MANY_HOSTS = 10


@dataclass(frozen=True, slots=True)
class Pace:
    at_once: int
    delay: float


POLITE = Pace(4, 0.25)
AMAZON = Pace(2, 1.0)


class BackedOff(Exception):
    """The host keeps refusing us, and is left alone for the rest of the job."""


class _Slots:
    """A semaphore whose size each caller names, and whose waiters are served lowest rank first."""

    def __init__(self) -> None:
        self.taken = 0
        self._waiting: list[tuple[float, int, Callable[[], int], asyncio.Future[None]]] = []
        self._arrivals = count()

    async def take(self, size: Callable[[], int], rank: float = 0) -> None:
        if not self._waiting and self.taken < size():
            self.taken += 1
            return
        granted = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (rank, next(self._arrivals), size, granted))
        self._grant()
        try:
            await granted
        except asyncio.CancelledError:
            if not granted.cancelled():
                self.give_back()
            raise

    def give_back(self) -> None:
        self.taken -= 1
        self._grant()

    def _grant(self) -> None:
        while self._waiting:
            _, _, size, granted = self._waiting[0]
            if not granted.cancelled():
                if self.taken >= size():
                    return
                self.taken += 1
                granted.set_result(None)
            heapq.heappop(self._waiting)


class Host:
    def __init__(self) -> None:
        self.slots = _Slots()
        self.gate = asyncio.Lock()
        self.not_before = 0.0
        self.window = 100.0  # requests at once that it seems able to bear
        self._narrowed_at = 0.0

    def is_in_use(self, now: float) -> bool:
        return bool(self.slots.taken) or self.gate.locked() or self.not_before > now

    def struggled(self, retry_after: float = 0) -> None:
        now = monotonic()
        self.not_before = max(self.not_before, now + retry_after)
        # Requests that were in flight together fail together, and count as one sign.
        if now - self._narrowed_at > 0.5:
            self.window = max(1, min(self.window, self.slots.taken) / 2)
            self._narrowed_at = now

    def coped(self) -> None:
        self.window = min(100, self.window + 1 / self.window)


class Hosts:
    """Shared by the jobs of one process, so that two sites do not double the load on a shop."""

    def __init__(self, book_turn: BookTurn | None = None) -> None:
        self.book_turn = book_turn
        self._hosts: dict[str, Host] = {}
        self._sweep_at = _HOSTS_REMEMBERED

    def __getitem__(self, name: str) -> Host:
        if name not in self._hosts:
            if len(self._hosts) >= self._sweep_at:
                now = monotonic()
                self._hosts = {n: h for n, h in self._hosts.items() if h.is_in_use(now)}
                self._sweep_at = len(self._hosts) + _HOSTS_REMEMBERED
            self._hosts[name] = Host()
        return self._hosts[name]


class Turn(NamedTuple):
    host: Host
    leave_host: Callable[[], None]  # frees it early for its next request


@lru_cache(maxsize=urls.RECENT_URLS)
def paced_name(url: str) -> str:
    return amazon_store(url) or urls.bare_host(url)


def _usual_pace(url: str) -> Pace:
    return AMAZON if amazon_store(url) else POLITE


class Pacer:
    """One job's limits."""

    def __init__(self, options: ScanOptions, hosts: Hosts) -> None:
        self._options, self._hosts = options, hosts
        self._connections = _Slots()
        self._set: dict[str, Pace] = {}
        self._expected: Counter[str] = Counter()
        self._expected_in_all = 0
        self._wanted: Counter[str] = Counter()  # requests in flight or waiting, by host
        self._refusals: Counter[str] = Counter()
        self._crawls: dict[str, Host] = {}  # the hosts that have a Crawl-delay, as this job alone sees them
        self.backed_off: set[str] = set()

    def pace_site(self, url: str, crawl_delay: float) -> None:
        """The publisher's own host is crawled at --concurrency, unless it asks for less."""
        chosen = self._chosen(Pace(self._options.concurrency, 0))
        at_once = 1 if crawl_delay else min(chosen.at_once, self._options.concurrency)
        self.set_pace(url, Pace(at_once, max(chosen.delay, crawl_delay)))
        if crawl_delay > chosen.delay:
            self._crawls.setdefault(paced_name(url), Host())

    def set_pace(self, url: str, pace: Pace) -> None:
        self._set[paced_name(url)] = pace

    def pace_of(self, url: str) -> Pace:
        return self._set.get(paced_name(url)) or self._chosen(_usual_pace(url))

    def _chosen(self, default: Pace) -> Pace:
        delay = self._options.host_delay
        return Pace(self._options.per_host or default.at_once, default.delay if delay is None else delay)

    def expect(self, name: str) -> None:
        """Notes that a link or page on this host has been queued."""
        self._expected[name] += 1
        self._expected_in_all += 1

    def note(self, url: str, refused: bool) -> None:
        """Counts a host's refusals in a row."""
        name = paced_name(url)
        if not refused:
            self._refusals.pop(name, None)
            return
        self._refusals[name] += 1
        if self._refusals[name] >= REFUSALS_BEFORE_BACKING_OFF:
            self.backed_off.add(name)

    @asynccontextmanager
    async def turn(self, url: str) -> AsyncIterator[Turn]:
        name, pace = paced_name(url), self.pace_of(url)
        host = self._hosts[name]
        with ExitStack() as held, ExitStack() as at_host:
            self._wanted[name] += 1
            held.callback(self._release, name)
            usual = _usual_pace(url).delay if pace.delay else 0
            async with self._slower(name, pace.delay) if pace.delay > usual else nullcontext():
                await host.slots.take(lambda: min(pace.at_once, int(host.window), self._share(name)))
                at_host.callback(host.slots.give_back)
                await self._start(name, host, min(pace.delay, usual))
            held.callback(self._connections.give_back)

            def leave_host() -> None:
                if name not in self._refusals:  # or this answer may be the one that ends our asking
                    at_host.close()

            yield Turn(host, leave_host)

    def _share(self, name: str) -> int:
        """While many hosts wait, each keeps to its part of the work, and so reuses its connections."""
        most = self._options.connections
        if len(self._wanted) <= _MANY_HOSTS:
            return most
        # No link is queued for a host that chains only pass through, so its waiting requests count.
        work = max(self._expected[name], self._wanted[name])
        return max(1, 2 * most * work // max(1, self._expected_in_all))

    def _release(self, name: str) -> None:
        self._wanted[name] -= 1
        if not self._wanted[name]:
            del self._wanted[name]

    def _slower(self, name: str, delay: float) -> AbstractAsyncContextManager[None]:
        """A longer delay than the usual one binds only the crawl that met it, or the jobs that chose it."""
        if name in self._crawls:
            return self._spaced(name, self._crawls[name], delay, book_as=None)
        return self._spaced(name, self._hosts[f"{delay:g} {name}"], delay, book_as=f"{delay:g} {name}")

    async def _start(self, name: str, host: Host, delay: float) -> None:
        # A connection is taken last, so that waiting for one host never holds up another.
        if delay:
            async with self._spaced(name, host, delay, book_as=name):
                await self._connect(name)
        else:
            await self._await_host(name, host)
            await self._connect(name)

    async def _await_host(self, name: str, host: Host) -> None:
        if name in self.backed_off:
            raise BackedOff
        while (wait := host.not_before - monotonic()) > 0:  # noqa: ASYNC110 (it may be pushed back)
            await asyncio.sleep(wait)

    @asynccontextmanager
    async def _spaced(self, name: str, host: Host, delay: float, book_as: str | None) -> AsyncIterator[None]:
        """The delay counts from the block's end, when the request really starts."""
        async with host.gate:
            await self._await_host(name, host)
            if book_as and self._hosts.book_turn:
                await asyncio.sleep(await self._hosts.book_turn(book_as, delay))
            yield
            host.not_before = max(host.not_before, monotonic() + delay)

    async def _connect(self, name: str) -> None:
        # The busiest host goes first, because its queue decides when the job ends.
        # Before even that come the hosts that chains only pass through: a shop's links wait for its sample.
        rank = -(self._expected[name] or math.inf)
        await self._connections.take(lambda: self._options.connections, rank)
