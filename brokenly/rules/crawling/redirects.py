"""What it means for a post that its address now leads somewhere else."""

from urllib.parse import unquote

from brokenly.model.jobs import Fate
from brokenly.model.trace import Gate, Trace
from brokenly.rules.urls import urls
from brokenly.rules.urls.page_kinds import gate_at, is_homepage

_PERMANENT = (301, 308)


def is_sign_in(asked: str, ended_at: str) -> bool:
    """By its name or, in any language, by its carrying the address to come back to."""
    if gate_at(ended_at) is Gate.SIGN_IN and gate_at(asked) is None:
        return True
    path = unquote(urls.path_of(asked)).rstrip("/")
    return bool(path) and path in unquote(unquote(urls.query_of(ended_at)))


def is_for_good(trace: Trace) -> bool:
    return all(hop.status in _PERMANENT for hop in trace.hops[:-1])


def fate_by_redirect(trace: Trace, stopped: bool, to_affiliate: bool) -> Fate | None:
    """None if only the page at the end can tell. `stopped` says that the last hop was not to be followed."""
    asked, ended_at = trace.hops[0].url, trace.last.url
    if len(trace.hops) == 1:
        return None
    if to_affiliate:
        return Fate.VANISHED
    if is_sign_in(asked, ended_at):
        return Fate.DIVERTED
    if stopped or (is_homepage(ended_at) and not is_homepage(asked)):
        return Fate.VANISHED if is_for_good(trace) else Fate.DIVERTED
    return None


def fate_of_merged(title: str, into_title: str, meets_password: bool) -> Fate:
    """For a post that leads to another page which was known already."""
    if meets_password:
        return Fate.DIVERTED
    return Fate.DROPPED if title == into_title else Fate.VANISHED
