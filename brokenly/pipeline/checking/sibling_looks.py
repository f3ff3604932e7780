"""An Amazon product that was just checked for one of an account's sites is not fetched for another."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta

from brokenly.model.links import AmazonProduct
from brokenly.model.trace import SettledTrace

Looks = dict[AmazonProduct, tuple[datetime, SettledTrace]]
JUST_NOW = timedelta(hours=1)
_REREAD_AFTER = timedelta(seconds=3)  # the other sites may be being scanned too


class SiblingLooks:
    def __init__(
        self, read_since: Callable[[datetime], Awaitable[Looks]], last_scan_at: datetime | None
    ) -> None:
        """Whoever scans a site again wants something newer than its last scan."""
        self._read_since = read_since
        self._looks: Looks = {}
        self._oldest = max(filter(None, (datetime.now(UTC) - JUST_NOW, last_scan_at)))
        self._read_at = datetime.min.replace(tzinfo=UTC) + _REREAD_AFTER
        self._reading = asyncio.Lock()

    async def of(self, product: AmazonProduct) -> SettledTrace | None:
        async with self._reading:
            if (now := datetime.now(UTC)) - self._read_at > _REREAD_AFTER:
                self._looks |= await self._read_since(max(self._oldest, self._read_at - _REREAD_AFTER))
                self._read_at = now
        seen_at, trace = self._looks.get(product, (now, None))
        return trace if now - seen_at < JUST_NOW else None
