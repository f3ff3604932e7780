"""Whether YouTube has listed all of a channel's videos. A listing can end early with no error."""

from enum import Enum, auto

MOST_LISTED = 20_000
_NEAR_THE_CAP = 19_000  # it is not exact


class Completeness(Enum):
    WHOLE = auto()
    CAPPED = auto()
    NEARLY_WHOLE = auto()  # as when the channel's count lags behind a deletion
    PARTIAL = auto()


def judge_listing(listed: int, promised: int, on_channel: int | None) -> Completeness:
    """`promised` is the listing's own total, which may count hidden videos too."""
    expected = promised if on_channel is None else on_channel
    if listed >= expected:
        return Completeness.WHOLE
    if listed >= _NEAR_THE_CAP or (expected > MOST_LISTED and 0 < promised <= listed):
        return Completeness.CAPPED
    is_near = listed >= promised and expected - listed <= max(1, expected // 20)
    return Completeness.NEARLY_WHOLE if is_near else Completeness.PARTIAL
