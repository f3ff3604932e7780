"""Downloads a feed into a file. Its address holds a key, so no message here quotes more than the host."""

import asyncio
import errno
from base64 import b64encode
from collections.abc import AsyncIterable
from typing import IO, NamedTuple
from urllib.parse import unquote_to_bytes

from brokenly.model.errors import InvalidInput
from brokenly.model.feeds import FeedAddress
from brokenly.model.options import ScanOptions
from brokenly.model.trace import Failure
from brokenly.net.http.body import Reading
from brokenly.net.http.fetch import Fetcher
from brokenly.net.http.follow import follow
from brokenly.net.http.guard import Guard
from brokenly.rules.feeds.unpacking import MAX_FILE_BYTES
from brokenly.rules.urls import urls
from brokenly.rules.urls.display import readable_host
from brokenly.settings import Settings

LONGEST_DOWNLOAD = 20 * 60
_OPTIONS = ScanOptions(timeout=120)  # a network may build the file before it answers
_FAILURES = {
    Failure.NO_SUCH_HOST: "The domain {host} does not exist. Check the address.",
    Failure.TIMEOUT: "{host} did not send the feed in time.",
    Failure.RESET: "The download from {host} was cut short.",
    Failure.PRIVATE_ADDRESS: "{host} is a private or local address, so it was not requested.",
}
_REFUSED = (
    "{host} refused the address (HTTP {code}). Copy it from the network again, with its key or password."
)
_STATUSES = {
    401: _REFUSED,
    403: _REFUSED,
    404: "{host} has no such feed (HTTP 404). Check that you are still in the shop's programme.",
    429: "{host} allows no more downloads for now (HTTP 429).",
}


class Validators(NamedTuple):
    etag: str = ""
    last_modified: str = ""


async def download(
    settings: Settings, address: FeedAddress, known: Validators, file: IO[bytes]
) -> Validators | None:
    """None if the feed has not changed since it was `known`."""
    url, login = _without_login(address.url)
    conditions = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
    headers = {"Accept": "*/*"} | {name: value for name, value in conditions.items() if value}
    faults: list[str] = []

    async def save(chunks: AsyncIterable[bytes]) -> None:
        try:
            file.seek(0)
            file.truncate()
            async for chunk in chunks:
                file.write(chunk)
                if file.tell() > MAX_FILE_BYTES:
                    return  # the reader refuses it
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            faults.append("The temporary folder has no room for the feed.")

    def headers_for(hop: str) -> dict[str, str]:
        return headers | login if urls.origin_of(hop) == urls.origin_of(url) else headers

    guard = Guard(filter(None, [address.typed]), settings.allow_private)
    host = readable_host(urls.host_of(url))
    try:
        async with (
            asyncio.timeout(LONGEST_DOWNLOAD),
            Fetcher(_OPTIONS, guard, retry_wait=settings.retry_wait) as fetcher,
        ):
            followed = await follow(fetcher, url, Reading(save=save), headers_for=headers_for, attempts=2)
    except TimeoutError:
        raise InvalidInput(_FAILURES[Failure.TIMEOUT].format(host=host), "url") from None
    answer, failure = followed.answer, followed.trace.failure
    host = readable_host(urls.host_of(followed.trace.last.url)) or host
    if failure and not (failure is Failure.BACKED_OFF and answer.status):
        other = f"The feed could not be fetched from {{host}}: {failure.words}."
        faults.append(_FAILURES.get(failure, other).format(host=host))
    elif answer.status == 304 and any(known):
        return None
    elif answer.status != 200:
        wording = _STATUSES.get(answer.status or 0, "{host} sent no feed (HTTP {code}).")
        faults.append(wording.format(host=host, code=answer.status))
    if faults:
        raise InvalidInput(faults[0], "url")
    return Validators(*(_echoable(answer.headers.get(name, "")) for name in ("etag", "last-modified")))


def _echoable(value: str) -> str:
    return value if value.isascii() and value.isprintable() and len(value) < 500 else ""


def _without_login(url: str) -> tuple[str, dict[str, str]]:
    """A name and password in the address go in a header, as CJ wants them."""
    url = urls.requestable(url) or url
    scheme, _, authority = urls.origin_of(url).partition("//")
    login, _, host = authority.rpartition("@")
    if not login:
        return url, {}
    encoded = b64encode(unquote_to_bytes(login if ":" in login else f"{login}:")).decode()
    return f"{scheme}//{host}{urls.after_origin(url)}", {"Authorization": f"Basic {encoded}"}
