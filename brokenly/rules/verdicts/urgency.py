"""Which links to check first, so that the early part of a slow scan finds what costs the most."""

from datetime import timedelta

from brokenly.model.verdict import Status

_NEVER_SEEN = 0.15  # the chance of a problem in a link that has had no verdict
_BREAKS_WITHIN = timedelta(days=730)
_RELAPSE = 5  # how much sooner one breaks that has broken before


def urgency(views: int, posts: int, last: Status | None, age: timedelta, broke_before: bool) -> float:
    """Its readers, times a rough chance of a new problem since its `last` conclusive verdict."""
    if last is None:
        chance = _NEVER_SEEN
    elif last.is_problem:
        chance = 0  # the owner knows
    else:
        chance = min(1, age / _BREAKS_WITHIN * (_RELAPSE if broke_before else 1))
    return (views + posts) * chance
