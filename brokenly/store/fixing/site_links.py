"""What the last scan knew of the links that a batch may change."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from sys import intern

import sqlalchemy as sa

from brokenly.model.links import Place
from brokenly.model.trace import Hop
from brokenly.model.verdict import AuditWarning
from brokenly.rules.fixing.planning import SiteLink
from brokenly.store.database import Database, in_chunks, run
from brokenly.store.tables.columns import url_hash
from brokenly.store.tables.links import LINK, LINKS, LINKS_WITH_TARGETS, PLACEMENT, PLACEMENTS
from brokenly.store.tables.sites import PAGE, PAGES
from brokenly.store.tables.targets import TARGET


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """A link on one page."""

    page: str
    title: str
    edit_url: str | None
    place: Place
    words: str
    disclosed: bool


def site_links(db: Database, site_id: int) -> list[SiteLink]:
    """The most viewed first."""
    query = sa.select(LINK.url, LINK.on_own_site, LINK.warnings, TARGET.hops, TARGET.status)
    query = query.select_from(LINKS_WITH_TARGETS).where(LINK.site_id == site_id, LINK.posts > 0)
    with db.read() as session:
        return [
            SiteLink(
                url=row.url,
                is_own=row.on_own_site,
                hops=tuple(Hop(hop["url"]) for hop in row.hops),
                warnings=_warnings_in(row.warnings),
                is_problem=row.status.is_problem,
            )
            for row in run(session, query.order_by(LINK.views.desc(), LINK.id))
        ]


@cache
def _warnings_in(stored: str) -> frozenset[AuditWarning]:
    return frozenset(map(AuditWarning, stored.split()))


def standings(db: Database, site_id: int, links: Sequence[str]) -> dict[str, list[Standing]]:
    page = (PAGE.url.label("page"), PAGE.title, PAGE.edit_url)
    query = sa.select(LINK.url, *page, PLACEMENT.place, PLACEMENT.anchor_text, PLACEMENT.disclosed)
    query = query.select_from(PLACEMENTS.join(LINKS).join(PAGES)).where(LINK.site_id == site_id)
    found: dict[str, list[Standing]] = defaultdict(list)
    with db.read() as session:
        for chunk in in_chunks(links):
            these = query.where(LINK.url_hash.in_(list(map(url_hash, chunk))))
            for row in run(session, these.order_by(PAGE.views.desc(), PLACEMENT.id)):
                found[row.url].append(
                    Standing(
                        page=intern(row.page),
                        title=intern(row.title),
                        edit_url=row.edit_url,
                        place=row.place,
                        words=row.anchor_text,
                        disclosed=row.disclosed,
                    )
                )
    return found


def known_among(db: Database, site_id: int, pages: Sequence[str]) -> list[str]:
    """Those that a scan has read."""
    known: list[str] = []
    with db.read() as session:
        for chunk in in_chunks(pages):
            these = PAGE.url_hash.in_(list(map(url_hash, chunk)))
            known += session.scalars(sa.select(PAGE.url).where(PAGE.site_id == site_id, these))
    return known


def checked_since(db: Database, site_id: int, since: datetime) -> set[int]:
    """The ids of targets."""
    query = sa.select(TARGET.id).where(TARGET.site_id == site_id, TARGET.checked_at >= since)
    with db.read() as session:
        return set(session.scalars(query))
