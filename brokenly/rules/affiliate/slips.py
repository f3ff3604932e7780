"""Slips that leave a link working and unpaid: a mistyped ID, or one that bad escaping hides."""

import re
from collections.abc import Iterable
from os.path import commonprefix

from brokenly.model.links import Route
from brokenly.rules.affiliate.classifier import TABLE_ONLY
from brokenly.rules.urls.parameters import pairs_in, with_plain_ampersands
from brokenly.rules.urls.urls import query_of

_SHORTEST_ID = 5
_LOOKALIKES = ({"0", "o"}, {"1", "l"}, {"1", "i"})
_COUNTER = re.compile(r"(?:\d{1,3}[a-z]?|[-_][a-z\d])(?=-2\d$)")  # ridge2-20, ridge0a-20, ridge-b-20


def meant_id(publisher_id: str, own_ids: Iterable[str]) -> str | None:
    return next((own for own in sorted(own_ids) if is_slip(publisher_id, own)), None)


def is_slip(typed: str, meant: str) -> bool:
    """One character added, lost, changed or swapped with the next. Not so tags that are numbered in turn."""
    if typed == meant or len(meant) < _SHORTEST_ID or abs(len(typed) - len(meant)) > 1:
        return False
    start = len(commonprefix([typed, meant]))  # noqa: RUF071 (these are names, not paths)
    end = len(commonprefix([typed[start:][::-1], meant[start:][::-1]]))  # noqa: RUF071
    wrong, right = typed[start : len(typed) - end], meant[start : len(meant) - end]
    if max(len(wrong), len(right)) > 1:
        return len(wrong) == 2 and wrong == right[::-1]
    in_turn = _COUNTER.sub("", typed) == _COUNTER.sub("", meant)
    return {wrong, right} in _LOOKALIKES or not in_turn


def hides_its_id(url: str) -> bool:
    """Whether `&amp;` was escaped twice, so that the shop receives `amp;tag` and no `tag`."""
    if with_plain_ampersands(url) == url or not (link := TABLE_ONLY.classify(url)):
        return False
    if link.route not in (Route.AMAZON, Route.PARAMETER):
        return False
    meant, received = (
        {name for name, value in pairs_in(query_of(address)) if value.strip() == link.publisher_id}
        for address in (with_plain_ampersands(url), url)
    )
    return bool(meant) and meant.isdisjoint(received)
