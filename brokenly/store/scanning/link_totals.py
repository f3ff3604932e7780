"""What a link's row sums up from its placements, and the counts of a site's links."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.links import LinkKind, Place
from brokenly.model.site_kinds import SiteKind
from brokenly.model.verdict import Status
from brokenly.rules.affiliate.places import is_listing, places_in_descriptions, places_of
from brokenly.store.database import in_chunks, run, update_each
from brokenly.store.tables.links import LINK, LINKS, LOOKS, PLACEMENT, PLACEMENTS
from brokenly.store.tables.sites import PAGE, SITE
from brokenly.store.tables.targets import TARGET


class _Totals(NamedTuple):
    posts: int
    everywhere: bool
    views: int
    looks: int
    sponsored: bool
    undisclosed_posts: int
    checkable: bool
    anchor_texts: str


def recount(session: Session, site_id: int) -> None:
    """Once after a crawl, not after each page: a footer link is on every one of them."""
    pages = run(session, sa.select(PAGE.id, PAGE.url, PAGE.views).where(PAGE.site_id == site_id)).all()
    views = {page.id: page.views for page in pages}
    listings = frozenset(page.id for page in pages if is_listing(page.url))
    posts = len(pages) - len(listings)
    is_channel = session.scalar(sa.select(SITE.kind).where(SITE.id == site_id)) is SiteKind.YOUTUBE

    def places(rows: list[Any]) -> Sequence[Place]:
        return places_in_descriptions(rows, posts) if is_channel else places_of(rows, listings, posts)

    targets = session.scalars(sa.select(TARGET.id).where(TARGET.site_id == site_id).order_by(TARGET.id)).all()
    for target_ids in in_chunks(targets):
        placed = _placed(session, target_ids, places)
        _save_totals(session, target_ids, {link_id: _summed(rows, views) for link_id, rows in placed})


def _placed(
    session: Session, target_ids: Sequence[int], places: Callable[[list[Any]], Sequence[Place]]
) -> Iterator[tuple[int, list[tuple[Any, Place]]]]:
    """Stores each placement's place, and gives them by link."""
    columns = (column for column in PLACEMENT if column.name not in ("rel", "hidden"))
    query = sa.select(LINK.target_id, *columns).join_from(LINKS, PLACEMENTS)
    query = query.where(LINK.target_id.in_(target_ids)).order_by(LINK.target_id)
    moved: dict[int, dict[str, Any]] = {}
    for _, of_target in groupby(run(session, query), attrgetter("target_id")):
        rows = list(of_target)
        by_link: dict[int, list[tuple[Any, Place]]] = {}
        for row, place in zip(rows, places(rows), strict=True):
            by_link.setdefault(row.link_id, []).append((row, place))
            if place is not row.place:
                moved[row.id] = {"place": place}
        yield from by_link.items()
    update_each(session, PLACEMENTS, moved)


def _save_totals(session: Session, target_ids: Sequence[int], totals: Mapping[int, _Totals]) -> None:
    changed: dict[int, dict[str, Any]] = {}
    stored = sa.select(LINK.id, *(LINK[name] for name in _Totals._fields))
    for row in run(session, stored.where(LINK.target_id.in_(target_ids))).all():
        if not (found := totals.get(row.id)):
            if row.posts:
                changed[row.id] = {"posts": 0, "views": 0}
        elif found != row[1:]:
            changed[row.id] = found._asdict()
            if found.looks < row.looks or found.sponsored > row.sponsored:
                changed[row.id] |= {"kind": LOOKS[found.looks], "resolve_after": None}
    update_each(session, LINKS, changed)


def _summed(placed: Sequence[tuple[Any, Place]], views: Mapping[int, int]) -> _Totals:
    own = [row for row, place in placed if place is not Place.COPY]
    return _Totals(
        posts=len({row.page_id for row in own}) or 1,
        everywhere=any(place is Place.EVERY_PAGE for _, place in placed),
        views=sum(views[page_id] for page_id in {row.page_id for row, _ in placed}),
        looks=max(row.looks for row, _ in placed),
        sponsored=any(row.sponsored for row, _ in placed),
        undisclosed_posts=len({row.page_id for row in own if not row.disclosed}),
        anchor_texts="\n".join(sorted({row.anchor_text for row, _ in placed})).casefold(),
        checkable=any(row.checkable for row, _ in placed),
    )


def status_counts(session: Session, site_id: int, kind: LinkKind = LinkKind.AFFILIATE) -> dict[str, int]:
    query = sa.select(LINK.status, sa.func.count()).where(*current(site_id, kind)).group_by(LINK.status)
    found = dict(run(session, query).all())
    return {status.value: found.get(status, 0) for status in Status}


def current(site_id: int, kind: LinkKind = LinkKind.AFFILIATE) -> list[Any]:
    """A site's affiliate links, or else the ordinary links that it has asked to have checked."""
    if kind is LinkKind.AFFILIATE:
        return [LINK.site_id == site_id, LINK.kind == kind, LINK.posts > 0]
    return [
        LINK.site_id == site_id,
        LINK.kind.in_((LinkKind.OTHER, LinkKind.UNTAGGED)),
        LINK.posts > 0,
        LINK.checkable,
    ]
