"""What a site's own links tell of products: those that it has lost, and those that are on sale."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import sqlalchemy as sa

from brokenly.model.links import LinkKind
from brokenly.model.verdict import PROBLEMS, AuditWarning, Status
from brokenly.rules.suggestions.known_links import KnownLink
from brokenly.store.database import Database, in_chunks, run
from brokenly.store.scanning.link_totals import current
from brokenly.store.tables.links import LINK, LINKS, LINKS_WITH_TARGETS, PLACEMENT, PLACEMENTS
from brokenly.store.tables.targets import TARGET

_KNOWN = sa.select(
    *(LINK.target_id, LINK.url, LINK.destination, LINK.shop, LINK.programme),
    *(LINK.warnings, LINK.anchor_texts),
    *(TARGET.reason, TARGET.hops, TARGET.variant_url, TARGET.product, TARGET.brand, TARGET.gtin, TARGET.mpn),
).select_from(LINKS_WITH_TARGETS)


def failing_links(db: Database, site_id: int) -> list[KnownLink]:
    """One for each target, the costliest first. Muted ones too, since they are no replacement either."""
    order = (LINK.ignored, LINK.views.desc(), LINK.posts.desc(), LINK.id)
    query = _KNOWN.where(*current(site_id, LinkKind.AFFILIATE), LINK.status.in_(PROBLEMS))
    first: dict[int, KnownLink] = {}
    for link in _known(db, query.order_by(*order)):
        first.setdefault(link.target_id, link)
    return list(first.values())


def working_links(db: Database, site_id: int) -> Iterator[KnownLink]:
    query = sa.select(LINK.id).where(*current(site_id, LinkKind.AFFILIATE), LINK.status == Status.HEALTHY)
    with db.read() as session:
        link_ids = session.scalars(query.order_by(LINK.id)).all()
    for ids in in_chunks(link_ids):
        yield from _known(db, _KNOWN.where(LINK.id.in_(ids)).order_by(LINK.id))


def words_around(db: Database, target_ids: Collection[int]) -> dict[int, list[tuple[str, str]]]:
    """The text of each of a target's anchors, and the heading above it."""
    query = sa.select(LINK.target_id, PLACEMENT.anchor_text, PLACEMENT.heading).distinct()
    query = query.select_from(PLACEMENTS.join(LINKS)).where(LINK.target_id.in_(target_ids))
    found = defaultdict(list)
    with db.read() as session:
        for row in run(session, query):
            found[row.target_id].append((row.anchor_text, row.heading))
    return {target_id: sorted(words) for target_id, words in found.items()}


def _known(db: Database, query: Any) -> list[KnownLink]:
    with db.read() as session:
        rows = [dict(row) for row in run(session, query).mappings()]
    for row in rows:
        row["hops"] = tuple(hop["url"] for hop in row["hops"])
        row["warnings"] = frozenset(map(AuditWarning, row["warnings"].split()))
    return [KnownLink(**row) for row in rows]
