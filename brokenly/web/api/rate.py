"""Caps each token's requests, within one process."""

import time
from collections.abc import Callable

BURST = 500
PER_SECOND = 20


class RateLimit:
    """A bucket for each token. For the event loop's thread only."""

    def __init__(
        self, burst: int = BURST, per_second: float = PER_SECOND, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.burst, self.per_second, self._clock = burst, per_second, clock
        self._buckets: dict[int, tuple[float, float]] = {}

    def take(self, token_id: int) -> float:
        """0 if the request may go ahead, else the seconds until one may."""
        now = self._clock()
        left, then = self._buckets.get(token_id, (self.burst, now))
        left = min(self.burst, left + (now - then) * self.per_second)
        if left < 1:
            return (1 - left) / self.per_second
        self._buckets[token_id] = (left - 1, now)
        return 0
