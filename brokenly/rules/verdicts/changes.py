"""What a new verdict means for a target's history and for alerts. Not knowing never counts as a change."""

from collections.abc import Iterable
from typing import NamedTuple

from brokenly.model.trace import Failure
from brokenly.model.verdict import AlertState, Availability, ChangeKind, Status, Verdict

NO_ANSWER = frozenset({Failure.NO_SUCH_HOST, *(failure for failure in Failure if failure.is_transient)})
_SILENT_SHARE = 0.9


class Untold(NamedTuple):
    """A target's break that no alert has carried yet."""

    state: AlertState
    in_this_job: bool


class Consequence(NamedTuple):
    change: ChangeKind | None = None
    state: AlertState = AlertState.DONE  # of that change
    untold_becomes: AlertState | None = None
    was_a_blip: bool = False  # the untold break is struck from the history


def consequence_of(
    before: Status | None, verdict: Verdict, moved: bool, untold: Untold | None
) -> Consequence:
    """`before` is the last conclusive status; `moved`, whether it now lands on another page."""
    if not (after := verdict.status).is_conclusive:
        return Consequence()
    if before is None or not before.is_problem:
        if after.is_problem:
            return Consequence(ChangeKind.BROKE, AlertState.UNCONFIRMED)
        return Consequence(ChangeKind.MOVED, AlertState.READY) if moved else Consequence()
    if after.is_problem:
        kind = None if before is after else ChangeKind.CHANGED
        return Consequence(kind, untold_becomes=AlertState.READY if untold else None)
    # A page or feed that said "sold out" or "discontinued" and now says nothing has not said that it is back.
    has_lapsed = (before is Status.OUT_OF_STOCK and verdict.stock is Availability.UNKNOWN) or (
        before is Status.UNAVAILABLE and verdict.stock_unstated and verdict.reason == "ok"
    )
    kind = None if has_lapsed else ChangeKind.RECOVERED
    if not untold:
        return Consequence(kind, AlertState.READY)
    if untold.state is AlertState.UNCONFIRMED and untold.in_this_job:
        return Consequence(was_a_blip=True)
    # Nobody heard of the break, so its end is no news either.
    return Consequence(kind, untold_becomes=AlertState.DONE)


def suspects_own_network(asked: Iterable[tuple[str, str]]) -> bool:
    """From each check's domain and reason. Any answer, even a 404 or a bad certificate, shows a network."""
    silent: set[str] = set()
    answered: set[str] = set()
    for domain, reason in asked:
        (silent if reason in NO_ANSWER else answered).add(domain)
    silent -= answered
    return len(silent) >= max(2, _SILENT_SHARE * len(silent | answered))
