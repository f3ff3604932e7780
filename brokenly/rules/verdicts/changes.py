"""Compares a verdict with the last conclusive one, so that not knowing never counts as a change."""

from brokenly.model.verdict import ChangeKind, Status

MASS_FAILURE_SHARE = 0.9
MASS_FAILURE_MINIMUM = 5


def change_between(
    before: Status | None, after: Status, landed_before: str | None = None, lands_now: str | None = None
) -> ChangeKind | None:
    if not after.is_conclusive:
        return None
    was_problem = before is not None and before.is_problem
    if after.is_problem:
        if not was_problem:
            return ChangeKind.BROKE
        return None if before is after else ChangeKind.CHANGED
    if was_problem:
        return ChangeKind.RECOVERED
    return ChangeKind.MOVED if landed_before and lands_now and landed_before != lands_now else None


def is_mass_failure(checked: int, newly_failing: int) -> bool:
    """When nearly everything fails at once, the likelier fault is our own network."""
    return checked >= MASS_FAILURE_MINIMUM and newly_failing >= checked * MASS_FAILURE_SHARE
