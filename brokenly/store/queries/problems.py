"""Failing links as things to fix: those that fail for one cause stand together. Counts are of links."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.links import LinkKind, Place
from brokenly.model.verdict import Status
from brokenly.rules.verdicts.grouping import Failing, groups_of, news_in
from brokenly.store.database import in_chunks, run
from brokenly.store.queries.link_lists import ListedLink, with_appearances
from brokenly.store.scanning.link_totals import current
from brokenly.store.tables.links import LINK, LINKS_WITH_TARGETS, PLACEMENT
from brokenly.store.tables.sites import PAGE
from brokenly.store.tables.targets import TARGET

ShopKey = tuple[str | None, str | None]  # a shop on a network

LINKS_OF_A_GROUP = 5
_IS_OPEN = (LINK.tier < Status.HEALTHY.tier, TARGET.failing_since.is_not(None))
IS_GONE = LINK.status.in_((Status.BROKEN, Status.HOMEPAGE))
BY_IMPACT = (LINK.views.desc(), LINK.posts.desc(), LINK.id)


class Item(NamedTuple):
    """A link to show, or the first few of a group."""

    links: list[ListedLink]
    size: int
    posts: int


class Listing(NamedTuple):
    items: list[Item]  # the first few
    total: int  # links
    causes: int  # items, were all shown


class Problems:
    """A site's open problems that meet some conditions, grouped by cause."""

    def __init__(self, session: Session, site_id: int, kind: LinkKind, *where: Any) -> None:
        self._session = session
        columns = (*(TARGET[name] for name in Failing._fields if name in TARGET), LINK.programme, LINK.shop)
        query = sa.select(LINK.id, LINK.target_id, LINK.network, LINK.views, LINK.posts, *columns)
        query = query.select_from(LINKS_WITH_TARGETS).where(*current(site_id, kind))
        self.links: dict[int, list[Any]] = defaultdict(list)  # by target
        for row in run(session, query.where(*_IS_OPEN, *where).order_by(*BY_IMPACT)):
            self.links[row.target_id].append(row)
        firsts = (rows[0]._mapping for rows in self.links.values())
        failing = [Failing(**{name: first[name] for name in Failing._fields}) for first in firsts]
        shops = {one.shop for one in failing if one.programme}
        healthy = sa.select(LINK.programme).where(*current(site_id, kind), LINK.shop.in_(shops))
        # Not in the WHERE, or SQLite reads the row of every healthy link.
        has_one = sa.func.count().filter(LINK.status == Status.HEALTHY) > 0
        healthy = healthy.group_by(LINK.programme).having(has_one)
        self.groups = groups_of(failing, set(session.scalars(healthy)))

    def split(self, known: Container[int]) -> tuple[list[list[Failing]], list[list[Failing]]]:
        """What is news to someone who knows of these targets, and the rest."""
        new, old = [], []
        for group in self.groups:
            news = news_in(group, known)
            rest = set(group).difference(news)
            new.append(news)
            old.append([one for one in group if one in rest])
        return list(filter(None, new)), list(filter(None, old))

    def listing(self, groups: Iterable[list[Failing]], shown: int) -> Listing:
        """The costliest first. A post that holds several of a group's links counts once."""
        linked = [[row for one in group for row in self.links[one.target_id]] for group in groups]
        reach = self._reach([rows for rows in linked if len(rows) > 1])

        def views_and_posts(rows: list[Any]) -> tuple[int, int]:
            return reach.get(rows[0].id) or (rows[0].views, rows[0].posts)

        linked.sort(key=lambda rows: (views_and_posts(rows), -rows[0].id), reverse=True)
        items = [
            Item(
                links=with_appearances(self._session, [row.id for row in rows[:LINKS_OF_A_GROUP]]),
                size=len(rows),
                posts=views_and_posts(rows)[1],
            )
            for rows in linked[:shown]
        ]
        return Listing([item for item in items if item.links], sum(map(len, linked)), len(linked))

    def _reach(self, groups: list[list[Any]]) -> dict[int, tuple[int, int]]:
        """The views and posts of each group, by its first link."""
        first_of = {row.id: rows[0].id for rows in groups for row in rows}
        views: dict[int, dict[int, int]] = defaultdict(dict)
        query = sa.select(PLACEMENT.link_id, PAGE.id, PAGE.views)
        query = query.where(PLACEMENT.page_id == PAGE.id, PLACEMENT.place != Place.COPY)
        for ids in in_chunks(list(first_of)):
            for link_id, page_id, page_views in run(self._session, query.where(PLACEMENT.link_id.in_(ids))):
                views[first_of[link_id]][page_id] = page_views
        return {first: (sum(by_post.values()), len(by_post)) for first, by_post in views.items()}


def link_ids(session: Session, *where: Any) -> list[int]:
    """The costliest first."""
    query = sa.select(LINK.id).select_from(LINKS_WITH_TARGETS).where(*where)
    return list(session.scalars(query.order_by(*BY_IMPACT)))


def one_by_one(session: Session, ids: list[int], shown: int) -> Listing:
    items = [Item([listed], 1, listed.link.posts) for listed in with_appearances(session, ids[:shown])]
    return Listing(items, len(ids), len(ids))


def shops_with_one_cause(
    session: Session, site_id: int, kind: LinkKind, totals: dict[ShopKey, int]
) -> set[ShopKey]:
    """Of these shops, each with its number of links, those whose links all fail for one cause."""
    if not totals:
        return set()
    problems = Problems(session, site_id, kind, IS_GONE, LINK.shop.in_({shop for shop, _ in totals}))
    grouped = (
        Counter((row.shop, row.network) for one in group for row in problems.links[one.target_id])
        for group in problems.groups
        if len(group) > 1
    )
    return {key for links in grouped for key in links if links[key] == totals.get(key)}
