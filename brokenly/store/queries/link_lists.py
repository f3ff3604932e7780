"""Lists a site's links for reports, the costliest problems first."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.links import LinkKind, Place, Section
from brokenly.model.site_kinds import SiteKind
from brokenly.model.verdict import PROBLEMS, AuditWarning, Status
from brokenly.store.database import Database, in_chunks, run
from brokenly.store.queries.search import found_by
from brokenly.store.scanning.link_totals import current, status_counts
from brokenly.store.tables.columns import now
from brokenly.store.tables.links import (
    LINK,
    LINK_ROW,
    LINKS,
    LINKS_WITH_TARGETS,
    PLACEMENT,
    PLACEMENTS,
    LinkRow,
)
from brokenly.store.tables.sites import PAGE, PAGES
from brokenly.store.tables.targets import TARGET


class Sort(StrEnum):
    IMPACT = "impact"  # problems first, by the views of their posts, then by how many posts
    NEWEST = "newest"  # the latest change of status first
    CHECKED = "checked"
    URL = "url"


_ORDER = {
    Sort.IMPACT: (LINK.tier, LINK.views.desc(), LINK.posts.desc(), LINK.id),
    Sort.NEWEST: (LINK.conclusive_since.desc().nulls_last(), LINK.id),
    # Ties are broken as the indexes have them, so that nothing needs sorting.
    Sort.CHECKED: (
        *(TARGET.checked_at.desc().nulls_last(), TARGET.id.desc()),
        *(LINK.posts, LINK.views, LINK.checkable, LINK.id),
    ),
    Sort.URL: (LINK.url, LINK.id),
}


@dataclass(frozen=True, slots=True)
class LinkFilter:
    kind: LinkKind = LinkKind.AFFILIATE  # OTHER lists the ordinary links instead
    statuses: tuple[Status, ...] = ()
    network: str | None = None
    shop: str | None = None
    warnings: tuple[AuditWarning, ...] = ()  # any of them
    muted: bool | None = None
    search: str = ""
    page_id: int | None = None
    sort: Sort = Sort.IMPACT


class Appearance(NamedTuple):
    """A link on a page."""

    link_id: int
    page_id: int
    url: str
    title: str
    edit_url: str | None
    views: int
    anchor_text: str
    line: int | None
    rel: str
    section: Section
    hidden: bool
    place: Place


APPEARANCE_COLUMNS = tuple((PLACEMENT if name in PLACEMENT else PAGE)[name] for name in Appearance._fields)
BEST_PLACE_FIRST = (PLACEMENT.place == Place.COPY, PAGE.views.desc(), PLACEMENT.id)


class ListedLink(NamedTuple):
    link: LinkRow
    appearances: list[Appearance]  # the most viewed post first, and copies last

    @property
    def pages(self) -> list[str]:
        return list(dict.fromkeys(appearance.url for appearance in self.appearances))

    @property
    def posts(self) -> list[Appearance]:
        """One appearance for each post that holds the link itself, or for each of its lines."""
        first: dict[tuple[int, int | None], Appearance] = {}
        for appearance in self.appearances:
            if appearance.place is Place.POST:
                first.setdefault((appearance.page_id, appearance.line), appearance)
        return list(first.values())

    @property
    def places_to_edit(self) -> list[Appearance]:
        """Its posts. A block that descriptions repeat is one task, but is changed in each of them."""
        if self.link.everywhere and self.link.site_kind is SiteKind.YOUTUBE:
            return list({appearance.page_id: appearance for appearance in self.appearances}.values())
        return self.posts

    @property
    def anchor_text(self) -> str:
        return next((appearance.anchor_text for appearance in self.appearances if appearance.anchor_text), "")


def is_muted() -> Any:
    return LINK.ignored | (LINK.snoozed_until.is_not(None) & (LINK.snoozed_until > now()))


def site_wide(site_id: int) -> Any:
    """A query for the ids of the links that are on every page."""
    return sa.select(LINK.id).where(LINK.site_id == site_id, LINK.everywhere == sa.true()).correlate(None)


def matching(site_id: int, wanted: LinkFilter) -> list[Any]:
    where = current(site_id, wanted.kind)
    if wanted.statuses:
        where.append(LINK.status.in_(wanted.statuses))
    if wanted.network:
        where.append(LINK.network == wanted.network)
    if wanted.shop:
        where.append(LINK.shop == wanted.shop)
    if wanted.warnings:
        where.append(sa.or_(*(LINK.warnings.contains(warning.value) for warning in wanted.warnings)))
    if wanted.muted is not None:
        where.append(is_muted() if wanted.muted else ~is_muted())
    if wanted.page_id is not None:
        where.append(
            LINK.id.in_(
                sa.select(PLACEMENT.link_id).where(PLACEMENT.page_id == wanted.page_id).correlate(None)
            )
        )
    if wanted.search:
        where.append(found_by(site_id, wanted.search))
    return where


def list_links(
    db: Database, site_id: int, wanted: LinkFilter, offset: int, limit: int
) -> tuple[list[ListedLink], int]:
    """A page of links, and how many there are."""
    with db.read() as session:
        ids, total = page_of_ids(session, site_id, wanted, offset, limit)
        return with_appearances(session, ids), total


def page_of_ids(
    session: Session, site_id: int, wanted: LinkFilter, offset: int, limit: int
) -> tuple[list[int], int]:
    if wanted.search:  # to count would be to search again
        ids = _all_ids(session, site_id, wanted)
        return ids[offset : offset + limit], len(ids)
    shown = _in_order(site_id, wanted).offset(offset).limit(limit)
    return run(session, shown).scalars().all(), count_of(session, site_id, wanted)


def _all_ids(session: Session, site_id: int, wanted: LinkFilter) -> list[int]:
    if wanted.search and wanted.sort in (Sort.CHECKED, Sort.URL):
        # One index serves the search, and another the order.
        found = set(_all_ids(session, site_id, replace(wanted, sort=Sort.IMPACT)))
        return [
            one
            for one in _all_ids(session, site_id, LinkFilter(wanted.kind, sort=wanted.sort))
            if one in found
        ]
    return list(run(session, _in_order(site_id, wanted)).scalars().all())


def _in_order(site_id: int, wanted: LinkFilter) -> Any:
    query = sa.select(LINK.id).where(*matching(site_id, wanted)).order_by(*_ORDER[wanted.sort])
    if wanted.sort is Sort.CHECKED:
        return query.select_from(LINKS_WITH_TARGETS).where(TARGET.site_id == site_id)
    return query


def each_link(db: Database, site_id: int, wanted: LinkFilter) -> Iterator[ListedLink]:
    """Read a few hundred at a time, with no transaction held in between."""
    with db.read() as session:
        ids = _all_ids(session, site_id, wanted)
    for chunk in in_chunks(ids, 500):
        with db.read() as session:
            listed = with_appearances(session, chunk)
        yield from listed


def link_rows(session: Session, ids: Collection[int]) -> dict[int, LinkRow]:
    query = sa.select(*LINK_ROW).select_from(LINKS_WITH_TARGETS).where(LINK.id.in_(ids))
    return {link.id: link for link in map(LinkRow._make, run(session, query).all())}


def with_appearances(session: Session, ids: Sequence[int]) -> list[ListedLink]:
    listed = {link_id: ListedLink(row, []) for link_id, row in link_rows(session, ids).items()}
    query = sa.select(*APPEARANCE_COLUMNS).select_from(PLACEMENTS.join(PAGES))
    query = query.where(PLACEMENT.link_id.in_(list(listed))).order_by(*BEST_PLACE_FIRST)
    for appearance in map(Appearance._make, run(session, query).all()):
        listed[appearance.link_id].appearances.append(appearance)
    return [listed[link_id] for link_id in ids if link_id in listed]


def count_of(session: Session, site_id: int, wanted: LinkFilter) -> int:
    query = sa.select(sa.func.count()).select_from(LINKS).where(*matching(site_id, wanted))
    return session.scalar(query) or 0


def muted_problems(db: Database, site_id: int) -> int:
    with db.read() as session:
        return count_of(session, site_id, LinkFilter(statuses=PROBLEMS, muted=True))


def counts(db: Database, site_id: int, kind: LinkKind = LinkKind.AFFILIATE) -> dict[str, int]:
    """Links by status."""
    with db.read() as session:
        return status_counts(session, site_id, kind)


def warning_counts(db: Database, site_id: int) -> dict[AuditWarning, int]:
    """Links by warning, except that missing_sponsored counts the places to edit."""
    query = sa.select(LINK.warnings, sa.func.count()).where(*current(site_id), LINK.warnings != "")
    unmarked = sa.exists().where(
        PLACEMENT.link_id == LINK.id, PLACEMENT.disclosed == sa.false(), *current(site_id)
    )
    posts = sa.select(sa.func.count()).where(PAGE.site_id == site_id)
    posts = posts.where(unmarked.where(PLACEMENT.page_id == PAGE.id, PLACEMENT.place == Place.POST))
    in_template = sa.select(
        unmarked.where(LINK.id.in_(site_wide(site_id)), PLACEMENT.place == Place.EVERY_PAGE)
    )
    found = dict.fromkeys(AuditWarning, 0)
    with db.read() as session:
        for warnings, links in run(session, query.group_by(LINK.warnings)):
            for code in warnings.split():
                found[AuditWarning(code)] += links
        if found[AuditWarning.MISSING_SPONSORED]:
            found[AuditWarning.MISSING_SPONSORED] = (session.scalar(posts) or 0) + bool(
                session.scalar(in_template)
            )
    return {warning: number for warning, number in found.items() if number}
