"""Lists a site's links for reports, the costliest problems first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlmodel import Session

from brokenly.model.links import LinkKind, Section
from brokenly.model.verdict import AuditWarning, Status
from brokenly.store.database import Database, in_chunks, run
from brokenly.store.scanning.link_totals import current, status_counts
from brokenly.store.tables.columns import OutsideText, now
from brokenly.store.tables.links import LINK, LINKS, PLACEMENT, PLACEMENTS, Link
from brokenly.store.tables.sites import PAGE, PAGES


class Sort(StrEnum):
    IMPACT = "impact"  # problems first, by the views of their posts, then by how many posts
    NEWEST = "newest"  # the latest change of status first
    CHECKED = "checked"
    URL = "url"


_ORDER = {
    Sort.IMPACT: (LINK.tier, LINK.views.desc(), LINK.posts.desc(), LINK.id),
    Sort.NEWEST: (LINK.conclusive_since.desc().nulls_last(), LINK.id),
    Sort.CHECKED: (LINK.checked_at.desc().nulls_last(), LINK.id),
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
    """A link on a post."""

    page_id: int
    url: str
    title: str
    views: int
    anchor_text: str
    rel: str
    section: Section
    hidden: bool


APPEARANCE_COLUMNS = (
    PAGE.id,
    PAGE.url,
    PAGE.title,
    PAGE.views,
    PLACEMENT.anchor_text,
    PLACEMENT.rel,
    PLACEMENT.section,
    PLACEMENT.hidden,
)


class ListedLink(NamedTuple):
    link: Link
    appearances: list[Appearance]  # the most viewed post first

    @property
    def pages(self) -> list[str]:
        return list(dict.fromkeys(appearance.url for appearance in self.appearances))


class _AnyCase(sa.sql.functions.FunctionElement[str]):
    inherit_cache = True
    type = OutsideText()


@compiles(_AnyCase)
def _lowered(element: _AnyCase, compiler: Any, **options: Any) -> str:
    return f"lower({compiler.process(element.clauses, **options)})"


@compiles(_AnyCase, "sqlite")
def _as_it_is(element: _AnyCase, compiler: Any, **options: Any) -> str:
    # Its LIKE ignores case already, and lower() would double the cost of a search.
    return str(compiler.process(element.clauses, **options))


def holds(column: Any, text: str) -> Any:
    """Whether the column contains the text, in any case."""
    escaped = text.replace("^", "^^").replace("%", "^%").replace("_", "^_")
    return _AnyCase(column).like(_AnyCase(sa.literal(f"%{escaped}%", OutsideText())), escape="^")


def is_muted() -> Any:
    return LINK.ignored | (LINK.snoozed_until.is_not(None) & (LINK.snoozed_until > now()))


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
        # Apart, and with "+ 0", so that SQLite reads the search index and not each matching row.
        own = LINKS.alias().c
        held = holds(own.url, wanted.search) | holds(own.destination, wanted.search)
        held |= own.final_url.is_distinct_from(own.destination) & holds(own.final_url, wanted.search)
        found = sa.select(own.id).where(own.site_id == site_id, held)
        where.append((LINK.id + 0).in_(found))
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
    where = matching(site_id, wanted)
    ordered = sa.select(LINK.id).where(*where).order_by(*_ORDER[wanted.sort]).offset(offset).limit(limit)
    counted = sa.select(sa.func.count()).select_from(LINKS).where(*where)
    # A window is slower than a count of its own, but spares searching twice.
    total = sa.func.count().over() if wanted.search else counted.correlate(None).scalar_subquery()
    if rows := run(session, ordered.add_columns(total)).all():
        return [row[0] for row in rows], rows[0][1]
    return [], (session.scalar(counted) or 0) if offset else 0


def each_link(db: Database, site_id: int, wanted: LinkFilter) -> Iterator[ListedLink]:
    """Read a few hundred at a time, with no transaction held in between."""
    with db.read() as session:
        query = sa.select(LINK.id).where(*matching(site_id, wanted)).order_by(*_ORDER[wanted.sort])
        ids = list(session.scalars(query))
    for chunk in in_chunks(ids, 500):
        with db.read() as session:
            listed = with_appearances(session, chunk)
        yield from listed


def with_appearances(session: Session, ids: Sequence[int]) -> list[ListedLink]:
    # A row has a Link's attributes, at a fraction of the cost.
    listed = {row.id: ListedLink(row, []) for row in run(session, sa.select(LINKS).where(LINK.id.in_(ids)))}
    query = sa.select(PLACEMENT.link_id, *APPEARANCE_COLUMNS)
    query = query.select_from(PLACEMENTS.join(PAGES)).where(PLACEMENT.link_id.in_(ids))
    for link_id, *appearance in run(session, query.order_by(PAGE.views.desc(), PLACEMENT.id)):
        listed[link_id].appearances.append(Appearance(*appearance))
    return [listed[link_id] for link_id in ids if link_id in listed]


def counts(db: Database, site_id: int, kind: LinkKind = LinkKind.AFFILIATE) -> dict[str, int]:
    """Links by status."""
    with db.read() as session:
        return status_counts(session, site_id, kind)


def warning_counts(db: Database, site_id: int) -> dict[AuditWarning, int]:
    """Links by warning, except that missing_sponsored counts posts."""
    query = sa.select(LINK.warnings, sa.func.count()).where(*current(site_id), LINK.warnings != "")
    bare = sa.exists().where(
        PLACEMENT.page_id == PAGE.id,
        PLACEMENT.disclosed == sa.false(),
        PLACEMENT.link_id == LINK.id,
        *current(site_id),
    )
    found = dict.fromkeys(AuditWarning, 0)
    with db.read() as session:
        for warnings, links in run(session, query.group_by(LINK.warnings)):
            for code in warnings.split():
                found[AuditWarning(code)] += links
        if found[AuditWarning.MISSING_SPONSORED]:
            posts = session.scalar(sa.select(sa.func.count()).where(PAGE.site_id == site_id, bare))
            found[AuditWarning.MISSING_SPONSORED] = posts or 0
    return {warning: number for warning, number in found.items() if number}
