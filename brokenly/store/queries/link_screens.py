"""A site's links a screenful at a time: by link and by shop."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import sqlalchemy as sa

from brokenly.model.errors import NotFound
from brokenly.model.links import LinkKind, Place
from brokenly.model.verdict import PROBLEMS, Status
from brokenly.store.database import Database, run
from brokenly.store.queries.link_lists import (
    APPEARANCE_COLUMNS,
    BEST_PLACE_FIRST,
    MAIN_SPELLING_FIRST,
    Appearance,
    LinkFilter,
    link_of_site,
    link_rows,
    matching,
    page_of_ids,
)
from brokenly.store.queries.problems import IS_GONE, ShopKey, shops_with_one_cause
from brokenly.store.scanning.link_totals import current
from brokenly.store.tables.links import LINK, PLACEMENT, LinkRow
from brokenly.store.tables.sites import PAGES


class PlacedLink(NamedTuple):
    """A link and one of its appearances: a footer link has thousands."""

    link: LinkRow
    appearance: Appearance | None


@dataclass(slots=True)
class ShopLinks:
    shop: str | None
    network: str | None
    statuses: Counter[Status] = field(default_factory=Counter)
    problem_views: int = 0

    @property
    def problems(self) -> int:
        return sum(self.statuses[status] for status in PROBLEMS)


class Shops(NamedTuple):
    """Of all of a site's links, whatever a filter shows of them."""

    links_by_shop: Counter[str]
    networks: set[str]
    with_one_cause: set[ShopKey]  # all of their links fail, and alike


def one_link(db: Database, site_id: int, link_id: int) -> LinkRow:
    with db.read() as session:
        return link_of_site(session, site_id, link_id)


def appearances_of(
    db: Database, link_id: int, folded: bool, offset: int, limit: int
) -> tuple[list[Appearance], int]:
    """The most viewed post first, and how many there are. `folded`: one page stands for its template."""
    its = PLACEMENT.link_id == link_id
    in_template = sa.select(sa.func.min(PLACEMENT.id)).where(its, PLACEMENT.place == Place.EVERY_PAGE)
    one_each = PLACEMENT.id.in_(in_template.group_by(PLACEMENT.anchor_text).correlate(None))
    where = (its, (PLACEMENT.place != Place.EVERY_PAGE) | one_each) if folded else (its,)
    query = sa.select(*APPEARANCE_COLUMNS).join(PAGES).where(*where)
    query = query.order_by(PLACEMENT.place != Place.EVERY_PAGE, *BEST_PLACE_FIRST).offset(offset).limit(limit)
    with db.read() as session:
        return run(session, query).all(), session.scalar(sa.select(sa.func.count()).where(*where)) or 0


def by_link(
    db: Database, site_id: int, wanted: LinkFilter, offset: int, limit: int
) -> tuple[list[PlacedLink], int]:
    """Each link with its most viewed post, and how many links there are."""
    best = sa.select(PLACEMENT.id).join(PAGES).where(PLACEMENT.link_id == LINK.id)
    if wanted.page_id is not None:
        best = best.where(PLACEMENT.page_id == wanted.page_id)
    best_ids = sa.select(best.order_by(*BEST_PLACE_FIRST).limit(1).scalar_subquery())
    ids, total = page_of_ids(db, site_id, wanted, offset, limit)
    with db.read() as session:
        links = link_rows(session, ids)
        placement_ids = session.scalars(best_ids.where(LINK.id.in_(ids))).all()
        query = sa.select(*APPEARANCE_COLUMNS).join(PAGES)
        placed = {row.link_id: row for row in run(session, query.where(PLACEMENT.id.in_(placement_ids)))}
    return [PlacedLink(links[link_id], placed.get(link_id)) for link_id in ids if link_id in links], total


def by_shop(db: Database, site_id: int, wanted: LinkFilter) -> list[ShopLinks]:
    """One entry for each shop on each network, the costliest first."""
    found = (
        sa.select(LINK.shop, LINK.network, LINK.status, LINK.views).where(*matching(site_id, wanted)).cte()
    )
    if wanted.search:  # or SQLite goes shop by shop, and not through the index that holds the words
        found = found.prefix_with("MATERIALIZED", dialect="sqlite")
    group = (found.c.shop, found.c.network, found.c.status)
    query = sa.select(*group, sa.func.count(), sa.func.sum(found.c.views)).group_by(*group)
    shops: dict[ShopKey, ShopLinks] = {}
    with db.read() as session:
        for shop, network, status, links, views in run(session, query):
            entry = shops.get((shop, network)) or shops.setdefault((shop, network), ShopLinks(shop, network))
            entry.statuses[status] = links
            entry.problem_views += int(views) if status.is_problem else 0
    return sorted(
        shops.values(), key=lambda s: (-s.problem_views, -s.problems, -s.statuses.total(), s.shop or "")
    )


def live_link_of(db: Database, site_id: int, target_id: int) -> int:
    """The id of a target's main spelling, which may change from scan to scan."""
    query = sa.select(LINK.id).where(LINK.site_id == site_id, LINK.target_id == target_id)
    with db.read() as session:
        link_id: int | None = session.scalar(query.order_by(LINK.posts == 0, *MAIN_SPELLING_FIRST).limit(1))
    if not link_id:
        raise NotFound("That link has left the site, and is no longer kept.")
    return link_id


def shops_of(db: Database, site_id: int, kind: LinkKind, with_causes: bool = False) -> Shops:
    gone = sa.func.count().filter(IS_GONE) if with_causes else sa.literal(0)
    query = sa.select(LINK.shop, LINK.network, sa.func.count().label("links"), gone.label("gone"))
    with db.read() as session:
        rows = run(session, query.where(*current(site_id, kind)).group_by(LINK.shop, LINK.network)).all()
        all_gone = {(row.shop, row.network): row.links for row in rows if row.gone == row.links}
        with_one_cause = shops_with_one_cause(session, site_id, kind, all_gone)
    links_by_shop: Counter[str] = Counter()
    for row in rows:
        if row.shop:
            links_by_shop[row.shop] += row.links
    return Shops(links_by_shop, {row.network for row in rows if row.network}, with_one_cause)


def links_by_publisher_id(db: Database, site_id: int) -> dict[str, dict[str, int]]:
    """How many links carry each publisher ID, by scope. Far cheaper than the audit, which counts posts."""
    query = sa.select(LINK.id_scope, LINK.publisher_id, sa.func.count())
    query = query.where(*current(site_id), LINK.id_scope.is_not(None), LINK.publisher_id.is_not(None))
    found: dict[str, dict[str, int]] = {}
    with db.read() as session:
        for scope, publisher_id, links in run(session, query.group_by(LINK.id_scope, LINK.publisher_id)):
            found.setdefault(scope, {})[publisher_id] = links
    return found
