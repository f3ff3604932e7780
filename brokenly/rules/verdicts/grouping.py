"""Which failing targets share one cause, and whether that is news to someone."""

from collections import defaultdict
from collections.abc import Container, Iterable
from datetime import datetime
from typing import NamedTuple

from brokenly.model.trace import Failure
from brokenly.model.verdict import Status

# These are faults of a whole programme or shop, whichever page was asked for.
_SHARED_CAUSES = {
    "programme_closed",
    "parked_domain",
    Failure.NO_SUCH_HOST,
    Failure.CERTIFICATE_EXPIRED,
    Failure.CERTIFICATE_WRONG_HOST,
    Failure.CERTIFICATE_SELF_SIGNED,
}
# Any other break is the programme's only if this many targets share it, and none of its targets works.
_TARGETS_THAT_SHOW_A_PATTERN = 3


class Failing(NamedTuple):
    target_id: int
    programme: str | None
    shop: str | None
    status: Status
    reason: str
    failing_since: datetime
    broke_in_job: int
    worked_in_job: int  # the last in which it may have worked; 0 if it never did


def groups_of(failing: Iterable[Failing], working: Container[str | None]) -> list[list[Failing]]:
    """Each group has one cause. `working` holds the programmes that have a healthy link."""
    groups: list[list[Failing]] = []
    alike: dict[tuple[str | None, str], list[Failing]] = defaultdict(list)
    for one in failing:
        suspect = one.programme and one.programme not in working
        suspect = suspect and one.status in (Status.BROKEN, Status.HOMEPAGE)
        if suspect or (one.reason in _SHARED_CAUSES and (one.programme or one.shop)):
            alike[one.programme or one.shop, one.reason].append(one)
        else:
            groups.append([one])
    for members in alike.values():
        groups += [members] if len(members) >= _enough(members[0]) else ([one] for one in members)
    return groups


def news_in(group: list[Failing], known: Container[int]) -> list[Failing]:
    """The members that would tell something to whoever knows of the `known` targets.

    One that joins a known cause does not, unless it was seen to work after that cause was found.
    """
    broke_in = sorted(one.broke_in_job for one in group if one.target_id in known)
    enough = _enough(group[0])
    found_in = broke_in[-enough] if len(broke_in) >= enough else None
    unknown = (one for one in group if one.target_id not in known)
    return [one for one in unknown if found_in is None or 0 < one.worked_in_job >= found_in]


def _enough(member: Failing) -> int:
    return 1 if member.reason in _SHARED_CAUSES else _TARGETS_THAT_SHOW_A_PATTERN
