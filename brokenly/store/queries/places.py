"""A site's links by the place where they are changed: each post, and what is on every page."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.links import Place
from brokenly.model.verdict import AuditWarning, Status
from brokenly.store.database import Database, in_chunks, run
from brokenly.store.queries.link_lists import LinkFilter, link_rows, matching, site_wide
from brokenly.store.tables.links import (
    EVERY_PAGE_ID,
    LINK,
    LINKS,
    PLACE_ID,
    PLACEMENT,
    PLACEMENTS,
    LinkRow,
)
from brokenly.store.tables.sites import PAGE

LINKS_SHOWN, SOUND_LINKS_SHOWN = 100, 5  # of one place, which may be a list of thousands
_JOINED = PLACEMENTS.join(LINKS)


@dataclass(slots=True)
class PlaceLinks:
    page_id: int  # for a template, one of the pages that show it
    url: str
    title: str
    edit_url: str | None
    views: int
    everywhere: bool
    matches: int = 0
    links: list[tuple[LinkRow, list[str]]] = field(default_factory=list)  # with their anchors, problems first


def by_place(
    db: Database, site_id: int, wanted: LinkFilter, offset: int, limit: int
) -> tuple[list[PlaceLinks], int]:
    with db.read() as session:
        return places_matching(session, site_id, wanted, offset, limit)


def places_matching(
    session: Session, site_id: int, wanted: LinkFilter, offset: int, limit: int
) -> tuple[list[PlaceLinks], int]:
    """What is on every page comes first, then the most viewed post. Also gives how many places there are."""
    where = [*matching(site_id, wanted), PLACEMENT.place != Place.COPY]
    if wanted.page_id is not None:
        where.append(PLACEMENT.page_id == wanted.page_id)
    if wanted.warnings == (AuditWarning.MISSING_SPONSORED,):
        where.append(~PLACEMENT.disclosed)
    each = (
        sa.select(PLACE_ID.label("place_id"), PLACEMENT.page_id)
        .select_from(_JOINED)
        .where(*where)
        .subquery()
        .c
    )
    held = sa.select(
        each.place_id, sa.func.min(each.page_id).label("page_id"), sa.func.count().label("anchors")
    )
    places = held.group_by(each.place_id).cte()
    counted = sa.select(sa.func.count()).select_from(places)
    total = counted.correlate(None).scalar_subquery().label("total")
    ranked = sa.select(places.c.place_id, PAGE.id, PAGE.url, PAGE.title, PAGE.edit_url, PAGE.views, total)
    ranked = ranked.where(PAGE.id == places.c.page_id).offset(offset).limit(limit)
    order = (places.c.place_id != EVERY_PAGE_ID, PAGE.views.desc(), places.c.anchors.desc(), PAGE.id)
    if not (rows := run(session, ranked.order_by(*order)).all()):
        return [], (session.scalar(counted) or 0) if offset else 0
    shown = {
        row.place_id: PlaceLinks(
            page_id=row.id,
            url=row.url,
            title=row.title,
            edit_url=row.edit_url,
            views=row.views,
            everywhere=row.place_id == EVERY_PAGE_ID,
        )
        for row in rows
    }
    _fill(session, shown, _anchors(session, shown, where, site_id), all_need_edits=bool(wanted.warnings))
    return list(shown.values()), rows[0].total


def _fill(
    session: Session, shown: dict[int, PlaceLinks], anchor_rows: list[Any], all_need_edits: bool
) -> None:
    anchors: dict[int, dict[int, list[str]]] = defaultdict(dict)  # by place, then by link
    chosen: list[tuple[int, int]] = []
    for place_id, link_id, anchor_text, tier in anchor_rows:
        of_place = anchors[place_id]
        needs_edit = all_need_edits or tier == Status.BROKEN.tier
        if link_id not in of_place and len(of_place) < (LINKS_SHOWN if needs_edit else SOUND_LINKS_SHOWN):
            chosen.append((place_id, link_id))
        of_place.setdefault(link_id, []).append(anchor_text)
    links: dict[int, LinkRow] = {}
    for ids in in_chunks([link_id for _, link_id in chosen]):
        links |= link_rows(session, ids)
    for place_id, link_id in chosen:
        shown[place_id].matches = len(anchors[place_id])
        if link := links.get(link_id):  # a scan may have pruned it since
            shown[place_id].links.append((link, anchors[place_id][link_id]))


def _anchors(session: Session, shown: dict[int, PlaceLinks], where: list[Any], site_id: int) -> list[Any]:
    # As subqueries, so that SQLite starts from these few pages and not from all the site's links.
    its_link = sa.select(LINK.tier).where(LINK.id == PLACEMENT.link_id).correlate(PLACEMENTS)
    matches = its_link.where(*where).exists()
    on_posts = sa.select(PLACEMENT.page_id.label("place_id"), PLACEMENT.link_id, PLACEMENT.anchor_text)
    on_posts = on_posts.where(PLACEMENT.place == Place.POST, PLACEMENT.page_id.in_(list(shown)), matches)
    tier = its_link.scalar_subquery().label("tier")
    rows = list(run(session, on_posts.add_columns(tier).order_by(tier, PLACEMENT.id)).all())
    if EVERY_PAGE_ID in shown:  # a template may give each page a sub-ID of its own
        first = (sa.literal(EVERY_PAGE_ID).label("place_id"), sa.func.min(LINK.id).label("link_id"))
        framed = sa.select(*first, PLACEMENT.anchor_text, LINK.tier).select_from(_JOINED).where(*where)
        framed = framed.where(LINK.id.in_(site_wide(site_id)), PLACEMENT.place == Place.EVERY_PAGE)
        alike = (LINK.tier, LINK.target_id, PLACEMENT.anchor_text)
        rows += run(session, framed.group_by(*alike).order_by(*alike))
    return rows
