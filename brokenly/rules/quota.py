"""Dividing what is left of a cycle's checks among an account's sites."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class SiteQueue:
    site_id: int
    carried: int  # links left over from earlier cycles
    fresh: int
    used: int  # checks spent in this cycle
    waiting_since: datetime


def share_out(remaining: int, queues: Sequence[SiteQueue]) -> dict[int, int]:
    """How many checks each site may take: carried links first, and the least served site first."""
    in_turn = sorted(queues, key=lambda queue: (queue.waiting_since, queue.site_id))
    remaining = max(remaining, 0)
    carried = _level_up(remaining, [(queue.used, queue.carried) for queue in in_turn])
    fresh = _level_up(
        remaining - sum(carried),
        [(queue.used + taken, queue.fresh) for queue, taken in zip(in_turn, carried, strict=True)],
    )
    return {queue.site_id: a + b for queue, a, b in zip(in_turn, carried, fresh, strict=True)}


def _level_up(checks: int, claims: Sequence[tuple[int, int]]) -> list[int]:
    """Raises each (had, wanted) claim to the highest level that all can reach. Odd checks go in order."""

    def shares_at(level: int) -> list[int]:
        return [min(max(level - had, 0), wanted) for had, wanted in claims]

    top = max((had + wanted for had, wanted in claims), default=0)
    level = bisect_right(range(top + 1), checks, key=lambda level: sum(shares_at(level))) - 1
    shares = shares_at(level)
    could_rise = [index for index, more in enumerate(shares_at(level + 1)) if more > shares[index]]
    for index in could_rise[: checks - sum(shares)]:
        shares[index] += 1
    return shares
