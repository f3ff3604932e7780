"""Lists a site's links for reports, the costliest problems first."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.errors import NotFound
from brokenly.model.links import LinkKind, Place, Section
from brokenly.model.site_kinds import SiteKind
from brokenly.model.verdict import PROBLEMS, AuditWarning, Status
from brokenly.store.database import Database, in_chunks, run
from brokenly.store.queries.at_once import at_once, read_ahead
from brokenly.store.queries.bulk import AmongIds, BulkQuery, ids_of
from brokenly.store.queries.search import found_by
from brokenly.store.scanning.link_totals import current, status_counts
from brokenly.store.tables.columns import MAX_ID, now
from brokenly.store.tables.links import (
    LINK,
    LINK_ROW,
    LINKS_WITH_TARGETS,
    PLACEMENT,
    LinkRow,
)
from brokenly.store.tables.sites import PAGE, PAGES
from brokenly.store.tables.targets import TARGET

MAIN_SPELLING_FIRST = (LINK.everywhere.desc(), LINK.views.desc(), LINK.posts.desc(), LINK.id)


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
_APPEARANCES = BulkQuery(
    sa.select(*APPEARANCE_COLUMNS).join(PAGES).where(AmongIds(PLACEMENT.link_id)).order_by(*BEST_PLACE_FIRST)
)
_LINK_ROWS = BulkQuery(sa.select(*LINK_ROW).select_from(LINKS_WITH_TARGETS).where(AmongIds(LINK.id)))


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


def is_site_wide(site_id: int) -> Any:
    return (LINK.site_id == site_id) & (LINK.everywhere == sa.true())


def is_match(site_id: int, wanted: LinkFilter) -> Any:
    """A test for the few links that a query reaches some other way.

    No index can serve a CASE, so the database does not start from all the site's links instead.
    """
    return sa.case((sa.and_(*matching(site_id, wanted, among_few=True)), sa.true()), else_=sa.false())


def matching(site_id: int, wanted: LinkFilter, among_few: bool = False) -> list[Any]:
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
        where.append(found_by(site_id, wanted.search, among_few))
    return where


def list_links(
    db: Database, site_id: int, wanted: LinkFilter, offset: int, limit: int
) -> tuple[list[ListedLink], int]:
    """A page of links, and how many there are."""
    ids, total = page_of_ids(db, site_id, wanted, offset, limit)
    with db.read() as session:
        return with_appearances(session, ids), total


def page_of_ids(
    db: Database, site_id: int, wanted: LinkFilter, offset: int, limit: int
) -> tuple[list[int], int]:
    if wanted.search:  # to count would be to search again
        ids = _all_ids(db, site_id, wanted)
        return ids[offset : offset + limit], len(ids)
    shown = _in_order(site_id, wanted).offset(offset).limit(limit)
    return at_once(lambda: ids_of(db, shown), lambda: _count(db, site_id, wanted))


def _all_ids(db: Database, site_id: int, wanted: LinkFilter) -> list[int]:
    in_order = _in_order(site_id, replace(wanted, search=""))
    if not wanted.search:
        return ids_of(db, in_order)
    # One index serves the search and another the order, so that nothing is sorted.
    search = sa.select(LINK.id).where(*matching(site_id, wanted))
    found, ordered = at_once(lambda: set(ids_of(db, search)), lambda: ids_of(db, in_order))
    return list(filter(found.__contains__, ordered))


def _count(db: Database, site_id: int, wanted: LinkFilter) -> int:
    with db.read() as session:
        return session.scalar(sa.select(sa.func.count()).where(*matching(site_id, wanted))) or 0


def _in_order(site_id: int, wanted: LinkFilter) -> Any:
    query = sa.select(LINK.id).where(*matching(site_id, wanted)).order_by(*_ORDER[wanted.sort])
    if wanted.sort is Sort.CHECKED:
        return query.select_from(LINKS_WITH_TARGETS).where(TARGET.site_id == site_id)
    return query


def each_link(db: Database, site_id: int, wanted: LinkFilter) -> Iterator[ListedLink]:
    """Read a thousand at a time, with no transaction held in between."""

    def read(ids: Sequence[int]) -> Iterator[ListedLink]:
        with db.read() as session:
            return _listed(ids, _LINK_ROWS.rows(session, ids), _APPEARANCES.rows(session, ids))

    return chain.from_iterable(read_ahead(read, in_chunks(_all_ids(db, site_id, wanted), 1000)))


def link_rows(session: Session, ids: Collection[int]) -> dict[int, LinkRow]:
    return {link.id: link for link in map(LinkRow._make, _LINK_ROWS.rows(session, ids))}


def link_of_site(session: Session, site_id: int, link_id: int) -> LinkRow:
    link = link_rows(session, [link_id]).get(link_id) if 0 < link_id <= MAX_ID else None
    if not link or link.site_id != site_id:
        raise NotFound(f"There is no link {link_id}.")
    return link


def listed_link(session: Session, link: LinkRow) -> ListedLink:
    return ListedLink(link, list(map(Appearance._make, _APPEARANCES.rows(session, [link.id]))))


def with_appearances(session: Session, ids: Sequence[int]) -> list[ListedLink]:
    return list(_listed(ids, _LINK_ROWS.rows(session, ids), _APPEARANCES.rows(session, ids)))


def _listed(ids: Sequence[int], link_values: Iterable[Any], placed: Iterable[Any]) -> Iterator[ListedLink]:
    """Lazy, so that a thread which reads ahead leaves this work to its caller."""
    links = {link.id: link for link in map(LinkRow._make, link_values)}
    appearances: dict[int, list[Appearance]] = {link_id: [] for link_id in ids}
    for appearance in map(Appearance._make, placed):
        appearances[appearance.link_id].append(appearance)
    yield from (ListedLink(links[link_id], appearances[link_id]) for link_id in ids if link_id in links)


def muted_problems(db: Database, site_id: int) -> int:
    return _count(db, site_id, LinkFilter(statuses=PROBLEMS, muted=True))


def counts(db: Database, site_id: int, kind: LinkKind = LinkKind.AFFILIATE) -> dict[str, int]:
    """Links by status."""
    with db.read() as session:
        return status_counts(session, site_id, kind)


def warning_counts(db: Database, site_id: int) -> dict[AuditWarning, int]:
    """Links by warning, except that missing_sponsored counts the places to edit."""
    query = sa.select(LINK.warnings, sa.func.count()).where(*current(site_id), LINK.warnings != "")
    unmarked = sa.exists().where(PLACEMENT.link_id == LINK.id, PLACEMENT.disclosed == sa.false())
    in_post = unmarked.where(PLACEMENT.page_id == PAGE.id, PLACEMENT.place == Place.POST, *current(site_id))
    posts = sa.select(sa.func.count()).where(PAGE.site_id == site_id, in_post)
    in_template = unmarked.where(
        is_site_wide(site_id), PLACEMENT.place == Place.EVERY_PAGE, is_match(site_id, LinkFilter())
    )
    found = dict.fromkeys(AuditWarning, 0)
    with db.read() as session:
        for warnings, links in run(session, query.group_by(LINK.warnings)):
            for code in warnings.split():
                found[AuditWarning(code)] += links
        if found[AuditWarning.MISSING_SPONSORED]:
            post_count, has_template = run(session, sa.select(posts.label("posts"), in_template)).one()
            found[AuditWarning.MISSING_SPONSORED] = post_count + has_template
    return {warning: number for warning, number in found.items() if number}
