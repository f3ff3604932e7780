"""Follows a URL hop by hop, as a browser would, into a Trace."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from string import punctuation
from urllib.parse import quote, unquote

import yarl
from aiohttp import CookieJar

from brokenly.model.jobs import Attempt
from brokenly.model.trace import UNKNOWN_FORWARD, Failure, Forward, Hop, Trace, Via
from brokenly.net.http.answer import Answer
from brokenly.net.http.body import Reading
from brokenly.net.http.fetch import ATTEMPTS, Fetcher
from brokenly.rules.urls import urls

MAX_HOPS = 20
_VISITS_BEFORE_LOOP = 3  # a chain may come back to a URL once it has its cookie


@dataclass(slots=True)
class Followed:
    trace: Trace
    answer: Answer  # the last one received
    stopped: bool = False  # the caller halted the chain; its last hop was not requested
    attempts: tuple[Attempt, ...] = ()
    retries: int = 0


async def follow(
    fetcher: Fetcher,
    url: str,
    reading: Reading,
    *,
    instead: Callable[[str], str | None] | None = None,
    stop_before: Callable[[str], bool] | None = None,
    headers_for: Callable[[str], Mapping[str, str]] | None = None,
    attempts: int = ATTEMPTS,
) -> Followed:
    """`instead` may name a URL to request in the place of another, and `stop_before` halts the chain.

    Neither a URL passed over nor the one halted at is requested. The first URL is never halted at.
    """
    via = Via.LINK
    hops: list[Hop] = []
    wrong: list[Attempt] = []
    retries = 0
    visits: Counter[str] = Counter()
    cookies = _Cookies()
    answer = Answer(url)
    by_wordpress = False

    def ending(failure: Failure | None, unrequested: str | None = None, stopped: bool = False) -> Followed:
        if unrequested:
            hops.append(Hop(unrequested, via, requested=False))
        landing = None if failure or unrequested else answer.landing
        trace = Trace(tuple(hops), failure, landing, sent_by_wordpress=by_wordpress)
        return Followed(trace, answer, stopped, tuple(wrong), retries)

    while True:
        if not (address := urls.requestable(url)):
            return ending(Failure.BAD_REDIRECT if hops else Failure.BAD_URL, url[: urls.MAX_URL_LENGTH])
        if hops and stop_before and stop_before(url):
            return ending(None, url, stopped=True)
        if instead and len(hops) <= MAX_HOPS and (substitute := instead(url)):
            hops.append(Hop(url, via, requested=False))
            url, via = substitute, Via.EMBEDDED
            continue
        visits[address] += 1
        if visits[address] > _VISITS_BEFORE_LOOP:
            return ending(Failure.REDIRECT_LOOP)
        if len(hops) > MAX_HOPS:
            return ending(Failure.TOO_MANY_HOPS)

        headers = {**(headers_for(address) if headers_for else {}), **cookies.header_for(address)}
        answer = await fetcher.fetch(address, reading, headers, attempts=attempts)
        wrong += answer.attempts
        retries += answer.retries
        asked = answer.failure not in (Failure.BACKED_OFF, Failure.PRIVATE_ADDRESS)
        hops.append(Hop(url, via, answer.status, answer.milliseconds, asked, bool(answer.cookies)))
        if not (forward := _forward_of(answer)):
            return ending(Failure.BACKED_OFF if answer.is_put_off else answer.failure)

        target = urls.resolve(address, forward.target)
        if target is None:
            return ending(Failure.BAD_REDIRECT)
        if forward.via is not Via.REDIRECT and urls.requestable(target) == address:
            return ending(None)  # a page that reloads itself
        url, via = target, forward.via
        if not urls.is_web(url):
            return ending(Failure.APP_LINK, url[:500])
        by_wordpress = answer.headers.get("x-redirect-by") == "WordPress"
        cookies.take(answer)


def joined(before: Trace, after: Trace) -> Trace:
    """Continues a stopped chain: `after` starts at the hop where `before` was halted."""
    first = replace(after.hops[0], via=before.last.via)
    return replace(after, hops=(*before.hops[:-1], first, *after.hops[1:]))


def passed_over(trace: Trace, substitute: str) -> Trace:
    """Halts a stopped chain at `substitute` rather than at its last hop."""
    return Trace((*trace.hops, Hop(substitute, Via.EMBEDDED, requested=False)))


def _forward_of(answer: Answer) -> Forward | None:
    if answer.failure:
        return None
    if answer.redirects:
        # Bytes outside ASCII are escaped as they are, whatever encoding the server meant.
        return Forward(quote(answer.headers["location"], punctuation + " \t", "latin-1"), Via.REDIRECT)
    landing = answer.landing
    if answer.ok and landing and not (landing.wall or landing.parked) and landing.forward != UNKNOWN_FORWARD:
        return landing.forward
    return None


class _Cookies:
    """One chain's cookies. Most chains set none, and need no jar.

    The jar holds them escaped, since it would rewrite or drop some that browsers send back as they came.
    """

    def __init__(self) -> None:
        self._jar: CookieJar | None = None

    def take(self, answer: Answer) -> None:
        if answer.cookies:
            if self._jar is None:
                self._jar = CookieJar(unsafe=True, quote_cookie=False)
            escaped = list(map(_escaped, answer.cookies))
            self._jar.update_cookies_from_headers(escaped, yarl.URL(answer.url, encoded=True))

    def header_for(self, url: str) -> dict[str, str]:
        due = self._jar.filter_cookies(yarl.URL(url, encoded=True)) if self._jar else None
        return {"Cookie": unquote("; ".join(f"{name}={c.value}" for name, c in due.items()))} if due else {}


def _escaped(set_cookie: str) -> str:
    pair, semicolon, attributes = set_cookie.partition(";")
    return "=".join(quote(part.strip(), safe="") for part in pair.split("=", 1)) + semicolon + attributes
