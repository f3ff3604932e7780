"""What became of a link that left its pages. Only what is seen to be gone, or to work, is a fix."""

from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, Protocol

from brokenly.model.verdict import ChangeKind, Status
from brokenly.rules.affiliate.labels import is_choice
from brokenly.rules.urls.canonical import without_tracking
from brokenly.rules.urls.parameters import parameters_of, without_parameters

_MOST_LINKS_ALIGNED = 2000  # aligning can take quadratic time


class Spot(NamedTuple):
    """An anchor in a page's order."""

    target_id: int
    text: str
    url: str = ""


class Ending(NamedTuple):
    kind: ChangeKind  # FIXED, or REPLACED by another problem
    successor: int | None


class DeadLink(Protocol):
    url: str
    network: str | None
    destination: str | None
    final_url: str | None
    reason: str


def successors(before: Sequence[Spot], after: Sequence[Spot]) -> set[tuple[int, int | None]]:
    """Each target that a page has lost, with what took its place. None: it was only removed."""
    old, new = [spot.target_id for spot in before], [spot.target_id for spot in after]
    lost, arrived = set(old) - set(new), set(new) - set(old)
    if not lost:
        return set()
    by_text: dict[str, list[int]] = {}
    for spot in after:
        if spot.target_id in arrived:
            by_text.setdefault(spot.text, []).append(spot.target_id)
    in_its_place = _aligned(old, new) if len(old) + len(new) <= _MOST_LINKS_ALIGNED else {}
    spoken_for = {one for spot in before if spot.target_id in lost for one in by_text.get(spot.text, ())}
    pairs: set[tuple[int, int | None]] = set()
    for index, (target_id, text, _) in enumerate(before):
        if target_id in lost:
            there, same_words = in_its_place.get(index, []), by_text.get(text, [])
            both = [one for one in there if one in same_words]
            found = both or [one for one in there if one not in spoken_for] or same_words
            pairs |= {(target_id, one) for one in found[:20]} or {(target_id, None)}
    return pairs


def _aligned(old: list[int], new: list[int]) -> dict[int, list[int]]:
    """What may stand where each anchor stood: one link, or any of a stretch that changed its length."""
    found = {}
    for action, start, end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        if action == "replace":
            stretch = new[new_start:new_end]
            for offset in range(end - start):
                found[start + offset] = [stretch[offset]] if len(stretch) == end - start else stretch
    return found


def ending_of(
    target_id: int, replaced_by: Mapping[int, Collection[int | None]], on_site: Mapping[int, Status]
) -> Ending | None:
    """For a problem that no page shows any more. None while that is not known.

    `on_site` has the status of each successor that is still shown. A target that is among its own
    successors has gone out of sight, and may well still be on its page.
    """
    if not replaced_by.get(target_id):
        return None
    line = line_of(target_id, replaced_by, on_site)
    shown = sorted(line & on_site.keys())
    if failing := [one for one in shown if on_site[one].is_problem]:
        return Ending(ChangeKind.REPLACED, failing[0])
    out_of_sight = any(one in replaced_by.get(one, ()) for one in line - on_site.keys())
    if out_of_sight or any(on_site[one] is not Status.HEALTHY for one in shown):
        return None
    return Ending(ChangeKind.FIXED, shown[0] if shown else None)


def line_of(
    target_id: int, replaced_by: Mapping[int, Collection[int | None]], on_site: Mapping[int, Status]
) -> set[int]:
    """A target and its successors. Those that are no longer shown are followed to theirs."""
    line, waiting = {target_id}, [target_id]
    while waiting:
        onward = {one for one in replaced_by.get(waiting.pop(), ()) if one is not None} - line
        line |= onward
        waiting += [one for one in onward if one not in on_site]
    return line


def is_same_problem(old: DeadLink, new: DeadLink) -> bool:
    """Whether a replacement is only another spelling: an unknown sub-ID, or a new short code."""
    return _problem_of(old) == _problem_of(new)


def _problem_of(link: DeadLink) -> tuple[str | None, ...]:
    if link.destination:
        return link.network, link.reason, _page_of(link.destination)
    return link.network, link.reason, link.url.partition("?")[0], _page_of(link.final_url or "")


def _page_of(url: str) -> str:
    """Both links are dead in one spot for one reason, so a parameter not known to choose is a label."""
    labels = {name for name in parameters_of(url) if not is_choice(name)}
    return without_tracking(without_parameters(url, labels))
