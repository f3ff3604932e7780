"""A site's links a screenful at a time: by link, by post and by shop."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.errors import NotFound
from brokenly.model.links import LinkKind
from brokenly.model.verdict import PROBLEMS, Status
from brokenly.store.database import Database, run
from brokenly.store.queries.link_lists import (
    APPEARANCE_COLUMNS,
    Appearance,
    LinkFilter,
    matching,
    page_of_ids,
)
from brokenly.store.scanning.link_totals import current
from brokenly.store.tables.links import LINK, LINKS, PLACEMENT, Link
from brokenly.store.tables.sites import PAGE, PAGES

LINKS_OF_A_POST = 5


class PlacedLink(NamedTuple):
    """A link and one of its appearances: a footer link has thousands."""

    link: Link
    appearance: Appearance | None


class PostLinks(NamedTuple):
    id: int
    url: str
    title: str
    views: int
    matches: int
    links: list[PlacedLink]  # the first few, problems first


@dataclass(slots=True)
class ShopLinks:
    shop: str | None
    network: str | None
    statuses: Counter[Status] = field(default_factory=Counter)
    problem_views: int = 0

    @property
    def problems(self) -> int:
        return sum(self.statuses[status] for status in PROBLEMS)


def one_link(db: Database, site_id: int, link_id: int) -> Link:
    with db.read() as session:
        link = session.get(Link, link_id)
    if not link or link.site_id != site_id:
        raise NotFound(f"There is no link {link_id}.")
    return link


def appearances_of(db: Database, link_id: int, offset: int, limit: int) -> tuple[list[Appearance], int]:
    """The most viewed post first, and how many there are."""
    placed = (
        sa.select(PLACEMENT.id)
        .join(PAGES)
        .where(PLACEMENT.link_id == link_id)
        .order_by(PAGE.views.desc(), PLACEMENT.id)
    )
    query = (
        sa.select(*APPEARANCE_COLUMNS).join(PAGES).where(PLACEMENT.id.in_(placed.offset(offset).limit(limit)))
    )
    with db.read() as session:
        total = session.scalar(sa.select(sa.func.count()).where(PLACEMENT.link_id == link_id)) or 0
        return [
            Appearance(*row) for row in run(session, query.order_by(PAGE.views.desc(), PLACEMENT.id))
        ], total


def by_link(
    db: Database, site_id: int, wanted: LinkFilter, offset: int, limit: int
) -> tuple[list[PlacedLink], int]:
    """Each link with its most viewed post, and how many links there are."""
    best = (
        sa.select(PLACEMENT.id)
        .join(PAGES)
        .where(PLACEMENT.link_id == LINK.id)
        .order_by(PAGE.views.desc(), PLACEMENT.id)
        .limit(1)
    )
    if wanted.page_id is not None:
        best = best.where(PLACEMENT.page_id == wanted.page_id)
    with db.read() as session:
        ids, total = page_of_ids(session, site_id, wanted, offset, limit)
        query = sa.select(LINKS, best.scalar_subquery().label("placement_id")).where(LINK.id.in_(ids))
        links = {row.id: row for row in run(session, query)}
        placed = _placed(session, [row.placement_id for row in links.values()])
    return [PlacedLink(links[i], placed.get(links[i].placement_id)) for i in ids if i in links], total


def by_post(
    db: Database, site_id: int, wanted: LinkFilter, offset: int, limit: int
) -> tuple[list[PostLinks], int]:
    """The posts that hold matching links, the most viewed first, and how many there are."""
    where = matching(site_id, wanted)
    held = sa.select(PLACEMENT.page_id, sa.func.count().label("places")).join(LINKS).where(*where)
    if wanted.page_id is not None:
        held = held.where(PLACEMENT.page_id == wanted.page_id)
    holding = held.group_by(PLACEMENT.page_id).cte()
    counted = sa.select(sa.func.count()).select_from(holding)
    ranked = sa.select(PAGE.id, counted.correlate(None).scalar_subquery()).join(
        holding, holding.c.page_id == PAGE.id
    )
    ranked = ranked.order_by(PAGE.views.desc(), holding.c.places.desc(), PAGE.id).offset(offset).limit(limit)
    with db.read() as session:
        rows = run(session, ranked).all()
        if not rows:
            return [], (session.scalar(counted) or 0) if offset else 0
        shown = [row[0] for row in rows]
        matches, chosen = _first_links(session, shown, where)
        query = sa.select(PAGE.id, PAGE.url, PAGE.title, PAGE.views).where(PAGE.id.in_(shown))
        posts = {
            i: PostLinks(i, url, title, views, matches[i], []) for i, url, title, views in run(session, query)
        }
        links = {row.id: row for row in run(session, sa.select(LINKS).where(LINK.id.in_(chosen.values())))}
        placed = _placed(session, list(chosen))
    for placement_id, link_id in chosen.items():
        # A scan may remove a post between two of these reads.
        if (appearance := placed.get(placement_id)) and appearance.page_id in posts:
            posts[appearance.page_id].links.append(PlacedLink(links[link_id], appearance))
    return [posts[page_id] for page_id in shown if page_id in posts], rows[0][1]


def by_shop(db: Database, site_id: int, wanted: LinkFilter) -> list[ShopLinks]:
    """One entry for each shop on each network, the costliest first."""
    group = (LINK.shop, LINK.network, LINK.status)
    query = sa.select(*group, sa.func.count(), sa.func.sum(LINK.views)).where(*matching(site_id, wanted))
    shops: dict[tuple[str | None, str | None], ShopLinks] = {}
    with db.read() as session:
        for shop, network, status, links, views in run(session, query.group_by(*group)):
            entry = shops.get((shop, network)) or shops.setdefault((shop, network), ShopLinks(shop, network))
            entry.statuses[status] = links
            entry.problem_views += int(views) if status.is_problem else 0
    return sorted(
        shops.values(), key=lambda s: (-s.problem_views, -s.problems, -s.statuses.total(), s.shop or "")
    )


def filter_choices(db: Database, site_id: int, kind: LinkKind) -> tuple[Counter[str], Counter[str]]:
    """How many links each network has, and each shop."""
    query = sa.select(LINK.shop, LINK.network, sa.func.count()).where(*current(site_id, kind))
    networks: Counter[str] = Counter()
    shops: Counter[str] = Counter()
    with db.read() as session:
        for shop, network, links in run(session, query.group_by(LINK.shop, LINK.network)):
            if network:
                networks[network] += links
            if shop:
                shops[shop] += links
    return networks, shops


def links_by_publisher_id(db: Database, site_id: int) -> dict[str, dict[str, int]]:
    """How many links carry each publisher ID, by scope. Far cheaper than the audit, which counts posts."""
    query = sa.select(LINK.id_scope, LINK.publisher_id, sa.func.count())
    query = query.where(*current(site_id), LINK.id_scope.is_not(None), LINK.publisher_id.is_not(None))
    found: dict[str, dict[str, int]] = {}
    with db.read() as session:
        for scope, publisher_id, links in run(session, query.group_by(LINK.id_scope, LINK.publisher_id)):
            found.setdefault(scope, {})[publisher_id] = links
    return found


def _first_links(
    session: Session, page_ids: list[int], where: list[Any]
) -> tuple[Counter[int], dict[int, int]]:
    """How many matching links each post has; and the first few of each, as link IDs by placement."""
    first = sa.select(PLACEMENT.page_id, PLACEMENT.link_id, sa.func.min(PLACEMENT.id).label("placement_id"))
    on_posts = (
        first.where(PLACEMENT.page_id.in_(page_ids)).group_by(PLACEMENT.page_id, PLACEMENT.link_id).subquery()
    )
    is_match = sa.exists().where(LINK.id == on_posts.c.link_id, *where)
    tier = sa.select(LINK.tier).where(LINK.id == on_posts.c.link_id).scalar_subquery()
    matches: Counter[int] = Counter()
    chosen = {}
    ordered = sa.select(on_posts).where(is_match).order_by(tier, on_posts.c.placement_id)
    for page_id, link_id, placement_id in run(session, ordered):
        matches[page_id] += 1
        if matches[page_id] <= LINKS_OF_A_POST:
            chosen[placement_id] = link_id
    return matches, chosen


def _placed(session: Session, placement_ids: list[int]) -> dict[int, Appearance]:
    query = sa.select(PLACEMENT.id, *APPEARANCE_COLUMNS).join(PAGES).where(PLACEMENT.id.in_(placement_ids))
    return {placement_id: Appearance(*rest) for placement_id, *rest in run(session, query)}
