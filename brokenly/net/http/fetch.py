"""One hop: a paced, guarded request with a deadline, tried again while its fault may pass."""

import asyncio
import math
from collections.abc import AsyncIterable, AsyncIterator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic
from typing import Self

from brokenly import __version__
from brokenly.model.jobs import Attempt
from brokenly.model.options import ScanOptions
from brokenly.model.trace import Failure
from brokenly.net.http.answer import LONGEST_WAIT, Answer
from brokenly.net.http.body import Reading, Transfer
from brokenly.net.http.failures import failure_of
from brokenly.net.http.guard import Guard
from brokenly.net.http.pacing import BackedOff, Hosts, Pacer
from brokenly.net.http.pool import Pool, Response
from brokenly.net.http.readers import Readers
from brokenly.rules.amazon.urls import amazon_store
from brokenly.rules.html.content_type import is_markup
from brokenly.rules.secret_headers import NO_SECRET_HEADERS, SecretHeaders, with_secrets

# "bot" keeps us out of cloaking plug-ins' click counts; Amazon asks automated visitors for Agent/<name>.
USER_AGENT = f"Brokenly/{__version__} (link checker bot) Agent/Brokenly"
ATTEMPTS = 3
_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip",
    "Accept-Language": "en,*;q=0.5",
}
_PROXY_SERVERS = ("squid", "tinyproxy", "privoxy", "mitmproxy")
_OVERLOADED = {429, 502, 503, 504, 508}
# Reading to the end keeps the connection, which is cheaper than a new handshake up to about here.
_WORTH_TAKING_WHOLE = 512 * 1024
_FIRST_LOOK = 64 * 1024
_TIGHT_PACKING = 32  # so that little of a body which inflates past its limit is downloaded
RAW = Reading()


@dataclass(slots=True)
class _Received:
    chunks: list[bytes] = field(default_factory=list)
    transfer: Transfer = Transfer.STOPPED
    enough: Answer | None = None  # if a look at the start of the body was all that it took


class Fetcher:
    def __init__(
        self,
        options: ScanOptions,
        guard: Guard,
        hosts: Hosts | None = None,
        retry_wait: float = 1,
        secret_headers: SecretHeaders = NO_SECRET_HEADERS,
    ) -> None:
        self.pacer = Pacer(options, hosts or Hosts())
        self.readers = Readers()
        self._guard, self._timeout, self._retry_wait = guard, options.timeout, retry_wait
        self._pool, self._secret_headers = Pool(guard, _HEADERS), secret_headers

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._pool.close()

    async def fetch(
        self,
        url: str,
        reading: Reading = RAW,
        headers: Mapping[str, str] | None = None,
        post: bytes | None = None,
        attempts: int = ATTEMPTS,
    ) -> Answer:
        """GETs a requestable URL, or POSTs `post` to it. Redirects are left to the caller."""
        headers = with_secrets(headers or {}, self._secret_headers.for_request(url))
        wrong: list[Attempt] = []
        for retries in range(attempts):
            answer = await self._attempt(url, reading, headers, post)
            if answer.failure or (answer.status or 0) >= 400:
                wrong.append(Attempt(answer.status, answer.failure, answer.milliseconds))
            if not answer.is_transient or answer.is_put_off or retries == attempts - 1:
                break
            await asyncio.sleep(max(answer.retry_after, self._retry_wait * 2**retries))
        if retries and answer.is_transient and all(attempt.failure for attempt in wrong[:-1]):
            # One error page after lost connections does not show a fault that lasts.
            answer.failure = answer.failure or wrong[0].failure
        answer.attempts, answer.retries = tuple(wrong), retries
        return answer

    async def _attempt(
        self, url: str, reading: Reading, headers: Mapping[str, str], post: bytes | None
    ) -> Answer:
        proxied = self._pool.is_proxied(url)
        if self._guard.refuses(url, proxied):
            return Answer(url, failure=Failure.PRIVATE_ADDRESS)
        answer, received = Answer(url), _Received()
        try:
            async with self.pacer.turn(url) as turn:
                started = monotonic()
                try:
                    await self._exchange(answer, received, reading, headers, post)
                except Exception as error:  # whatever one response does to the parser, the job goes on
                    answer.failure = failure_of(error, url, proxied)
                milliseconds = round((monotonic() - started) * 1000)
                wait = answer.retry_after if answer.is_transient else 0
                if wait or answer.failure is Failure.TIMEOUT or answer.status in _OVERLOADED:
                    turn.host.struggled(wait if wait <= LONGEST_WAIT else 0)
                else:
                    turn.host.coped()
                turn.leave_host()
                if proxied and url.startswith("http:") and _is_proxys_own(answer):
                    answer.failure, received.enough = Failure.PROXY, None
                read = received.enough or await self.readers.read(
                    reading, answer, b"".join(received.chunks), received.transfer
                )
                assert read
                answer, answer.milliseconds = read, milliseconds
        except BackedOff:
            return Answer(url, failure=Failure.BACKED_OFF)
        robot_check = answer.landing and answer.landing.wall and amazon_store(url)
        self.pacer.note(url, refused=bool(robot_check) or wait > LONGEST_WAIT)
        return answer

    async def _exchange(
        self,
        answer: Answer,
        received: _Received,
        reading: Reading,
        headers: Mapping[str, str],
        post: bytes | None,
    ) -> None:
        async with (
            asyncio.timeout(self._timeout) as deadline,
            self._pool.request(answer.url, headers, post) as response,
        ):
            _take_head(answer, response)
            unwanted = reading.read and not is_markup(answer.headers.get("content-type", ""))
            if reading.save:
                if answer.ok:
                    await reading.save(self._while_flowing(response.chunks, deadline))
            elif not (unwanted or answer.redirects):
                await self._receive(reading, answer, response.chunks, received, deadline)

    async def _receive(
        self,
        reading: Reading,
        head: Answer,
        chunks: AsyncIterable[bytes],
        received: _Received,
        deadline: asyncio.Timeout,
    ) -> None:
        """A long body is looked at whenever it has doubled, so that it can be stopped."""
        size, next_look = 0, _first_look(reading, head)
        async for chunk in chunks:
            received.chunks.append(chunk)
            if (size := size + len(chunk)) > reading.limit:
                return
            if size >= next_look:
                next_look = 2 * size
                with _paused(deadline):
                    sent = b"".join(received.chunks)
                    received.enough = await self.readers.read(reading, head, sent, Transfer.GOING_ON)
                if received.enough:
                    return
        received.transfer = Transfer.ENDED

    async def _while_flowing(
        self, chunks: AsyncIterable[bytes], deadline: asyncio.Timeout
    ) -> AsyncIterator[bytes]:
        async for chunk in chunks:
            deadline.reschedule(asyncio.get_running_loop().time() + self._timeout)
            yield chunk


@contextmanager
def _paused(deadline: asyncio.Timeout) -> Iterator[None]:
    """Waiting for a reader is not the server's fault."""
    now = asyncio.get_running_loop().time
    left = (deadline.when() or 0) - now()
    deadline.reschedule(None)
    yield
    deadline.reschedule(now() + left)


def _first_look(reading: Reading, head: Answer) -> float:
    length = head.headers.get("content-length", "")
    if length.isdecimal() and "transfer-encoding" not in head.headers and int(length) <= _WORTH_TAKING_WHOLE:
        return math.inf
    if reading.watch:
        return _FIRST_LOOK
    return reading.limit // _TIGHT_PACKING if head.is_packed else math.inf


def _take_head(answer: Answer, response: Response) -> None:
    answer.status = response.status
    for raw_name, value in response.headers:
        name = raw_name.decode("latin-1").lower()
        if name == "set-cookie":
            answer.cookies.append(value.decode(errors="ignore"))
        elif name in answer.headers and name in ("x-cache", "cache-status"):
            answer.headers[name] += ", " + value.decode("latin-1")
        else:
            answer.headers.setdefault(name, value.decode("latin-1"))


def _is_proxys_own(answer: Answer) -> bool:
    """Over plain HTTP a proxy's own error pages look like the host's."""
    headers = answer.headers
    signed = "x-squid-error" in headers or "error=" in headers.get("proxy-status", "")
    named = headers.get("server", "").lower().startswith(_PROXY_SERVERS) and (answer.status or 0) >= 400
    return answer.status in (407, 502, 504) or signed or named
