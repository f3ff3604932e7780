"""A site's links by the place where they are changed: each post, and what is on every page."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.links import Place
from brokenly.model.verdict import AuditWarning, Status
from brokenly.store.database import Database, run
from brokenly.store.queries.link_lists import LinkFilter, is_match, is_site_wide, link_rows, matching
from brokenly.store.tables.links import EVERY_PAGE_ID, LINK, PLACEMENT, LinkRow
from brokenly.store.tables.sites import PAGE

LINKS_SHOWN, SOUND_LINKS_SHOWN = 100, 5  # of one place, which may be a list of thousands
_LONG_POST = 10 * LINKS_SHOWN  # links; past this, only its first anchors are read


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
    placed = [PLACEMENT.link_id == LINK.id]
    if wanted.page_id is not None:
        placed.append(PLACEMENT.page_id == wanted.page_id)
    if wanted.warnings == (AuditWarning.MISSING_SPONSORED,):
        placed.append(~PLACEMENT.disclosed)
    in_post, matches = [*placed, PLACEMENT.place == Place.POST], is_match(site_id, wanted)

    in_template = run(session, _template_anchors(site_id, *placed, matches)).all()
    ahead = int(bool(in_template))
    shown = {EVERY_PAGE_ID: min(row.page_id for row in in_template)} if ahead and not offset else {}
    ranked = _ranked_posts(*in_post, *matching(site_id, wanted))
    rows = run(session, ranked.offset(max(0, offset - ahead)).limit(limit)).all()
    if rows or offset <= ahead:
        total = rows[0].total if rows else 0
    else:  # past the end
        total = session.scalar(sa.select(sa.func.count()).select_from(ranked.subquery())) or 0
    shown |= {row.id: row.id for row in rows[: limit - len(shown)]}

    places = _places(session, shown)
    sizes, anchors = _anchors_on(session, list(places), *in_post, matches)
    if EVERY_PAGE_ID in places:
        sizes[EVERY_PAGE_ID] = len({link_id for _, link_id, *_ in in_template})
        anchors += in_template
    _fill(session, places, anchors, all_need_edits=bool(wanted.warnings))
    for place_id, size in sizes.items():
        places[place_id].matches = size
    return list(places.values()), ahead + total


def _ranked_posts(*where: Any) -> Any:
    held = sa.select(PLACEMENT.page_id, sa.func.count().label("anchors")).where(*where)
    post = held.group_by(PLACEMENT.page_id).subquery().c
    query = sa.select(PAGE.id, sa.func.count().over().label("total")).where(PAGE.id == post.page_id)
    return query.order_by(PAGE.views.desc(), post.anchors.desc(), PAGE.id)


def _places(session: Session, page_ids: dict[int, int]) -> dict[int, PlaceLinks]:
    """From each place's page. A scan may have pruned one since."""
    query = sa.select(PAGE.id.label("page_id"), PAGE.url, PAGE.title, PAGE.edit_url, PAGE.views)
    pages = {
        row["page_id"]: row for row in run(session, query.where(PAGE.id.in_(page_ids.values()))).mappings()
    }
    return {
        place_id: PlaceLinks(**pages[page_id], everywhere=place_id == EVERY_PAGE_ID)
        for place_id, page_id in page_ids.items()
        if page_id in pages
    }


def _fill(
    session: Session, shown: dict[int, PlaceLinks], anchor_rows: list[Any], all_need_edits: bool
) -> None:
    anchors: dict[int, dict[int, list[str]]] = defaultdict(dict)  # by place, then by link
    chosen: list[tuple[int, int]] = []
    for place_id, link_id, anchor_text, tier, *_ in anchor_rows:
        of_place = anchors[place_id]
        needs_edit = all_need_edits or tier == Status.BROKEN.tier
        if link_id not in of_place and len(of_place) < (LINKS_SHOWN if needs_edit else SOUND_LINKS_SHOWN):
            chosen.append((place_id, link_id))
        of_place.setdefault(link_id, []).append(anchor_text)
    links = link_rows(session, {link_id for _, link_id in chosen})
    for place_id, link_id in chosen:
        if link := links.get(link_id):  # a scan may have pruned it since
            shown[place_id].links.append((link, anchors[place_id][link_id]))


def _anchors_on(session: Session, page_ids: list[int], *where: Any) -> tuple[dict[int, int], list[Any]]:
    """How many links each post has, and the anchors of as many of them as can be shown."""
    counted = sa.select(PLACEMENT.page_id, sa.func.count(PLACEMENT.link_id.distinct()))
    counted = counted.where(*where, PLACEMENT.page_id.in_(page_ids)).group_by(PLACEMENT.page_id)
    sizes = dict(run(session, counted).all())
    query = sa.select(PLACEMENT.page_id, PLACEMENT.link_id, PLACEMENT.anchor_text, LINK.tier)
    query = query.where(*where).order_by(LINK.tier, PLACEMENT.id)
    short = [page_id for page_id, size in sizes.items() if size <= _LONG_POST]
    anchors = run(session, query.where(PLACEMENT.page_id.in_(short))).all()
    for page_id in sizes.keys() - short:
        on_it = query.where(PLACEMENT.page_id == page_id)
        anchors += run(session, on_it.limit(_LONG_POST)).all()
    return sizes, anchors


def _template_anchors(site_id: int, *where: Any) -> Any:
    """One link for each target, since a template may give each page a sub-ID of its own."""
    query = sa.select(sa.literal(EVERY_PAGE_ID), sa.func.min(LINK.id), PLACEMENT.anchor_text, LINK.tier)
    query = query.add_columns(sa.func.min(PLACEMENT.page_id).label("page_id"))
    query = query.where(*where, PLACEMENT.place == Place.EVERY_PAGE, is_site_wide(site_id))
    alike = (LINK.tier, LINK.target_id, PLACEMENT.anchor_text)
    return query.group_by(*alike).order_by(*alike)
