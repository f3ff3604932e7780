"""The requests that an action makes while its user waits, outside any job."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from brokenly.model.options import ScanOptions
from brokenly.net.http.fetch import Fetcher
from brokenly.net.http.guard import Guard
from brokenly.rules.secret_headers import NO_SECRET_HEADERS, SecretHeaders
from brokenly.settings import Settings

T = TypeVar("T")


def with_fetcher(
    settings: Settings,
    work: Callable[[Fetcher], Awaitable[T]],
    options: ScanOptions | None = None,
    exempt: Sequence[str] = (),
    secret_headers: SecretHeaders = NO_SECRET_HEADERS,
) -> T:
    """The addresses in `exempt` may be private ones."""

    async def run() -> T:
        guard = Guard(exempt, settings.allow_private)
        async with Fetcher(
            options or ScanOptions(), guard, None, settings.retry_wait, secret_headers
        ) as fetcher:
            return await work(fetcher)

    return asyncio.run(run())
