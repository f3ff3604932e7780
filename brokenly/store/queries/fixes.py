"""The problems that have been fixed."""

from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from brokenly.model.links import LinkKind
from brokenly.model.verdict import ChangeKind
from brokenly.store.database import Database, run
from brokenly.store.queries.link_lists import link_rows
from brokenly.store.tables.links import LINK, LINKS_WITH_TARGETS, LinkRow
from brokenly.store.tables.targets import CHANGE, CHANGES, OUT_OF_SIGHT, REPLACEMENT, TARGET


class Fix(NamedTuple):
    link: LinkRow
    at: datetime
    kind: ChangeKind
    replaced_by: str | None


def is_fixed(site_id: int, since: datetime | None = None) -> list[Any]:
    """Conditions on LINKS_WITH_TARGETS: it was mended, removed or replaced, and has not failed again."""
    mended = _last_fixes(site_id, since).with_only_columns(CHANGE.target_id)
    return [TARGET.id.in_(mended), TARGET.failing_since.is_(None), LINK.kind == LinkKind.AFFILIATE]


def list_fixes(db: Database, site_id: int, offset: int, limit: int) -> tuple[list[Fix], int]:
    """The latest first, and how many there are."""
    query = sa.select(LINK.id, CHANGE.at, CHANGE.kind, CHANGE.to_url, sa.func.count().over().label("total"))
    query = query.select_from(LINKS_WITH_TARGETS.join(CHANGES)).where(*is_fixed(site_id))
    query = query.where(CHANGE.id.in_(_last_fixes(site_id, None))).order_by(CHANGE.id.desc(), LINK.id)
    with db.read() as session:
        rows = run(session, query.offset(offset).limit(limit)).all()
        links = link_rows(session, [row.id for row in rows])
    fixes = [
        Fix(links[row.id], row.at, row.kind, replaced_by=row.to_url if row.kind is ChangeKind.FIXED else None)
        for row in rows
        if row.id in links
    ]
    return fixes, rows[0].total if rows else 0


def unproven_replacements(db: Database, target_id: int) -> list[LinkRow]:
    """The links that stand in the place of a problem, and have not been seen to work or to fail."""
    successors = sa.select(REPLACEMENT.successor_id).where(REPLACEMENT.target_id == target_id, ~OUT_OF_SIGHT)
    latest = sa.select(sa.func.max(LINK.id)).where(LINK.target_id.in_(successors), LINK.posts > 0)
    with db.read() as session:
        links = link_rows(session, list(session.scalars(latest.group_by(LINK.target_id))))
    return [link for link in links.values() if not link.status.is_conclusive]


def _last_fixes(site_id: int, since: datetime | None) -> Any:
    """A target that broke again and was then replaced by another problem is not among them."""
    last = sa.select(sa.func.max(CHANGE.id)).where(CHANGE.site_id == site_id, CHANGE.kind != ChangeKind.MOVED)
    fixes = sa.select(CHANGE.id).where(CHANGE.id.in_(last.group_by(CHANGE.target_id).correlate(None)))
    fixes = fixes.where(CHANGE.kind.in_((ChangeKind.RECOVERED, ChangeKind.FIXED))).correlate(None)
    return fixes.where(CHANGE.at > since) if since else fixes
