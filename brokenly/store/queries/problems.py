"""Failing links as problems to fix: those that fail for one cause count once."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.trace import Failure
from brokenly.model.verdict import Status
from brokenly.store.database import in_chunks, run
from brokenly.store.queries.link_lists import ListedLink, with_appearances
from brokenly.store.scanning.link_totals import current
from brokenly.store.tables.links import LINK, PLACEMENT
from brokenly.store.tables.sites import PAGE

LINKS_OF_A_GROUP = 5
# These are faults of a whole programme or shop, whichever page was asked for.
_SHARED_CAUSES = {
    "programme_closed",
    "parked_domain",
    Failure.NO_SUCH_HOST,
    Failure.CERTIFICATE_EXPIRED,
    Failure.CERTIFICATE_WRONG_HOST,
    Failure.CERTIFICATE_SELF_SIGNED,
}
# Any other break is the programme's only if this many links share it, and none of its links works.
_LINKS_THAT_SHOW_A_PATTERN = 3
FAILING = (
    LINK.id,
    LINK.programme,
    LINK.shop,
    LINK.status,
    LINK.reason,
    LINK.views,
    LINK.posts,
    LINK.conclusive_since,
)
BY_IMPACT = (LINK.views.desc(), LINK.posts.desc(), LINK.id)


class Problem(NamedTuple):
    link_ids: list[int]
    views: int
    posts: int
    since: datetime | None  # when the latest of its links began to fail


class Item(NamedTuple):
    """A link to show, or the first few of a group."""

    links: list[ListedLink]
    size: int
    posts: int


class Listing(NamedTuple):
    items: list[Item]
    total: int


def as_problems(session: Session, site_id: int, rows: Iterable[Any]) -> list[Problem]:
    """`rows` have the FAILING columns, in BY_IMPACT order. The costliest problem comes first."""
    healthy = sa.select(LINK.programme).where(*current(site_id), LINK.status == Status.HEALTHY)
    working = set(session.scalars(healthy.distinct()))
    problems: list[Problem] = []
    alike: dict[tuple[str, str], list[Problem]] = defaultdict(list)
    for link_id, programme, shop, status, reason, views, posts, since in rows:
        problem = Problem([link_id], views, posts, since)
        suspect = programme and programme not in working and status in (Status.BROKEN, Status.HOMEPAGE)
        if suspect or (reason in _SHARED_CAUSES and (programme or shop)):
            alike[programme or shop, reason].append(problem)
        else:
            problems.append(problem)
    groups = []
    for (_, reason), members in alike.items():
        if len(members) >= (2 if reason in _SHARED_CAUSES else _LINKS_THAT_SHOW_A_PATTERN):
            groups.append(members)
        else:
            problems += members
    problems += _merged(session, groups)
    return sorted(problems, key=lambda problem: (-problem.views, -problem.posts, problem.link_ids[0]))


def listing(session: Session, problems: list[Problem], shown: int) -> Listing:
    items = [
        Item(
            with_appearances(session, problem.link_ids[:LINKS_OF_A_GROUP]),
            len(problem.link_ids),
            problem.posts,
        )
        for problem in problems[:shown]
    ]
    return Listing([item for item in items if item.links], len(problems))


def one_by_one(session: Session, link_ids: list[int], shown: int) -> Listing:
    links = with_appearances(session, link_ids[:shown])
    return Listing([Item([listed], 1, listed.link.posts) for listed in links], len(link_ids))


def _merged(session: Session, groups: list[list[Problem]]) -> Iterable[Problem]:
    """A post that holds several of a group's links counts once."""
    group_of = {member.link_ids[0]: place for place, members in enumerate(groups) for member in members}
    views: list[dict[int, int]] = [{} for _ in groups]
    query = sa.select(PLACEMENT.link_id, PAGE.id, PAGE.views).where(PLACEMENT.page_id == PAGE.id)
    for chunk in in_chunks(list(group_of)):
        for link_id, page_id, page_views in run(session, query.where(PLACEMENT.link_id.in_(chunk))):
            views[group_of[link_id]][page_id] = page_views
    for members, by_post in zip(groups, views, strict=True):
        since = max((member.since for member in members if member.since), default=None)
        yield Problem([member.link_ids[0] for member in members], sum(by_post.values()), len(by_post), since)
