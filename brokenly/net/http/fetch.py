"""One hop: a paced, guarded request with a deadline, tried again while its fault may pass."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic
from typing import Self

from brokenly import __version__
from brokenly.model.jobs import Attempt
from brokenly.model.options import ScanOptions
from brokenly.model.trace import Failure, Landing
from brokenly.net.http.body import BodyReader, Watch, off_the_loop
from brokenly.net.http.failures import failure_of
from brokenly.net.http.guard import Guard
from brokenly.net.http.pacing import BackedOff, Hosts, Pacer
from brokenly.net.http.pool import Pool, Response
from brokenly.rules.amazon.urls import amazon_store
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.landing.reading import is_markup
from brokenly.rules.secret_headers import NO_SECRET_HEADERS, SecretHeaders, with_secrets

# "bot" keeps us out of cloaking plug-ins' click counts; Amazon asks automated visitors for Agent/<name>.
USER_AGENT = f"Brokenly/{__version__} (link checker bot) Agent/Brokenly"
MAX_PAGE_BYTES = 16 * 1024 * 1024
ATTEMPTS = 3
LONGEST_WAIT = 60
REDIRECTS = (301, 302, 303, 307, 308)
_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip",
    "Accept-Language": "en,*;q=0.5",
}
_PROXY_SERVERS = ("squid", "tinyproxy", "privoxy", "mitmproxy")
_OVERLOADED = {429, 502, 503, 504, 508}


@dataclass(slots=True)
class Answer:
    url: str
    status: int | None = None
    failure: Failure | None = None
    headers: dict[str, str] = field(default_factory=dict)  # lower-case names; bytes as Latin-1
    cookies: list[str] = field(default_factory=list)
    body: bytes = b""
    complete: bool = False
    landing: Landing | None = None
    page: HtmlPage | None = None  # one of the site's own, parsed, so that finding its links parses nothing
    milliseconds: int = 0
    attempts: tuple[Attempt, ...] = ()  # the tries that went wrong
    retries: int = 0

    @property
    def ok(self) -> bool:
        return not self.failure and self.status is not None and 200 <= self.status < 300

    @property
    def is_transient(self) -> bool:
        if self.failure or self.status is None:
            return self.failure is not None and self.failure.is_transient
        walled = self.landing and self.landing.wall
        return not walled and (self.status in (408, 425, 429) or 500 <= self.status < 600)

    @property
    def is_put_off(self) -> bool:
        """The server asks for a longer wait than a job allows."""
        return self.is_transient and self.retry_after > LONGEST_WAIT

    @property
    def retry_after(self) -> float:
        value = self.headers.get("retry-after", "").strip()
        try:
            if value.isdecimal():
                return float(value)
            due = parsedate_to_datetime(value)  # the asctime form names no zone, and means UTC
            return max(0, (due.replace(tzinfo=due.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
        except (ValueError, TypeError, OverflowError):
            return 0


@dataclass(frozen=True, slots=True)
class Reading:
    """How much of a response to download, and what to make of it. Its work runs in a thread."""

    limit: int = MAX_PAGE_BYTES
    watch: Callable[[Answer], Watch] | None = None
    read: Callable[[Answer], Landing] | None = None  # if given, only markup is downloaded
    # Takes a large body as it is sent. Such a download's address holds a key, and is never logged.
    save: Callable[[AsyncIterable[bytes]], Awaitable[None]] | None = None


RAW = Reading()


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
        self._guard, self._timeout, self._retry_wait = guard, options.timeout, retry_wait
        self._pool, self._secret_headers = Pool(guard), secret_headers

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
        answer = Answer(url)
        download = BodyReader(reading.limit)
        try:
            async with self.pacer.turn(url) as turn:
                started = monotonic()
                try:
                    await self._exchange(answer, download, reading, headers, post)
                except Exception as error:  # whatever one response does to the parser, the job goes on
                    answer.failure = failure_of(error, url, proxied, is_secret=reading.save is not None)
                answer.milliseconds = round((monotonic() - started) * 1000)
                wait = answer.retry_after if answer.status in _OVERLOADED else 0
                if answer.failure is Failure.TIMEOUT or answer.status in _OVERLOADED:
                    turn.host.struggled(wait if wait <= LONGEST_WAIT else 0)
                else:
                    turn.host.coped()
                turn.leave_host()
                if proxied and url.startswith("http:") and _is_proxys_own(answer):
                    answer.failure = Failure.PROXY
                if download.is_empty:
                    _digest(answer, download, reading, proxied)
                else:
                    await off_the_loop(lambda: _digest(answer, download, reading, proxied))
        except BackedOff:
            return Answer(url, failure=Failure.BACKED_OFF)
        robot_check = answer.landing and answer.landing.wall and amazon_store(url)
        self.pacer.note(url, refused=bool(robot_check) or wait > LONGEST_WAIT)
        return answer

    async def _exchange(
        self,
        answer: Answer,
        download: BodyReader,
        reading: Reading,
        headers: Mapping[str, str],
        post: bytes | None,
    ) -> None:
        async with (
            asyncio.timeout(self._timeout) as deadline,
            self._pool.request(answer.url, {**_HEADERS, **headers}, post) as response,
        ):
            _take_head(answer, response)
            unwanted = reading.read and not is_markup(answer.headers.get("content-type", ""))
            if reading.save:
                if answer.ok:
                    await reading.save(self._while_flowing(response.chunks, deadline))
            elif not (unwanted or _redirects(answer)):
                watch = reading.watch(answer) if reading.watch else None
                await download.receive(response.chunks, answer.headers, watch, deadline)

    async def _while_flowing(
        self, chunks: AsyncIterable[bytes], deadline: asyncio.Timeout
    ) -> AsyncIterator[bytes]:
        async for chunk in chunks:
            deadline.reschedule(asyncio.get_running_loop().time() + self._timeout)
            yield chunk


def _digest(answer: Answer, download: BodyReader, reading: Reading, proxied: bool) -> None:
    try:
        download.read()
    except Exception as error:
        answer.failure = answer.failure or failure_of(error, answer.url, proxied)
    if download.settled and answer.failure is not Failure.PROXY:
        answer.failure = None
    answer.body, answer.complete = bytes(download.body), download.complete
    if reading.read and not answer.failure and not _redirects(answer):
        answer.landing = download.landing or reading.read(answer)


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


def _redirects(answer: Answer) -> bool:
    return answer.status in REDIRECTS and "location" in answer.headers


def _is_proxys_own(answer: Answer) -> bool:
    """Over plain HTTP a proxy's own error pages look like the host's."""
    headers = answer.headers
    signed = "x-squid-error" in headers or "error=" in headers.get("proxy-status", "")
    named = headers.get("server", "").lower().startswith(_PROXY_SERVERS) and (answer.status or 0) >= 400
    return answer.status in (407, 502, 504) or signed or named
