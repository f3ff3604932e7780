"""What a link's row sums up from its placements, and the counts of a site's links."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.links import LinkKind, Place
from brokenly.model.site_kinds import SiteKind
from brokenly.model.verdict import Status
from brokenly.rules.affiliate.places import is_listing, places_in_descriptions, places_of
from brokenly.store.database import run, update_each
from brokenly.store.tables.links import LINK, LINKS, LOOKS, PLACEMENT, PLACEMENTS
from brokenly.store.tables.sites import PAGE, SITE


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
    totals = _place_and_sum(session, site_id)
    changed: dict[int, dict[str, Any]] = {}
    stored = sa.select(LINK.id, *(LINK[name] for name in _Totals._fields)).where(LINK.site_id == site_id)
    for row in run(session, stored):
        if not (found := totals.get(row.id)):
            if row.posts:
                changed[row.id] = {"posts": 0, "views": 0}
        elif found != row[1:]:
            changed[row.id] = found._asdict()
            if found.looks < row.looks or found.sponsored > row.sponsored:
                changed[row.id] |= {"kind": LOOKS[found.looks], "resolve_after": None}
    update_each(session, LINKS, changed)


def _place_and_sum(session: Session, site_id: int) -> dict[int, _Totals]:
    pages = run(session, sa.select(PAGE.id, PAGE.url, PAGE.views).where(PAGE.site_id == site_id)).all()
    views = {page.id: page.views for page in pages}
    listings = frozenset(page.id for page in pages if is_listing(page.url))
    is_channel = session.scalar(sa.select(SITE.kind).where(SITE.id == site_id)) is SiteKind.YOUTUBE
    columns = (column for column in PLACEMENT if column.name not in ("rel", "hidden"))
    query = sa.select(LINK.target_id, *columns).join_from(LINKS, PLACEMENTS).where(LINK.site_id == site_id)
    totals: dict[int, _Totals] = {}
    moved: dict[int, dict[str, Any]] = {}
    for _, of_target in groupby(run(session, query.order_by(LINK.target_id)), attrgetter("target_id")):
        rows = list(of_target)
        by_link: dict[int, list[tuple[Any, Place]]] = {}
        posts = len(pages) - len(listings)
        places = places_in_descriptions(rows, posts) if is_channel else places_of(rows, listings, posts)
        for row, place in zip(rows, places, strict=True):
            by_link.setdefault(row.link_id, []).append((row, place))
            if place is not row.place:
                moved[row.id] = {"place": place}
        totals |= {link_id: _summed(placed, views) for link_id, placed in by_link.items()}
    update_each(session, PLACEMENTS, moved)
    return totals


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
