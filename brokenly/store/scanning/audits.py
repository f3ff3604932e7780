"""Learns a site's own publisher IDs, and sets each link's warnings by them."""

from functools import cache
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.links import LinkKind
from brokenly.model.verdict import AuditWarning
from brokenly.rules.affiliate.audit import IdUse, id_warnings, is_store, learn_own_ids, slip_of
from brokenly.rules.affiliate.slips import hides_its_id
from brokenly.store.database import Database, run, update_each
from brokenly.store.scanning.claims import Claim
from brokenly.store.scanning.link_totals import current, status_counts
from brokenly.store.sites import lock_site
from brokenly.store.tables.columns import now
from brokenly.store.tables.links import (
    LINK,
    LINKS,
    LINKS_WITH_TARGETS,
    LOOKS,
    PLACE_ID,
    PLACEMENTS,
)
from brokenly.store.tables.sites import Site
from brokenly.store.tables.targets import TARGET


def learn_ids(claim: Claim) -> dict[str, list[str]]:
    """Lists the untagged Amazon links of the stores that the site tags. Returns the site's own IDs."""
    with claim.write() as session:
        site = lock_site(session, claim.site_id)
        _learn(session, site)
        return site.own_ids


def set_warnings(claim: Claim) -> None:
    with claim.write() as session:
        _warn(session, lock_site(session, claim.site_id))


def correct_ids(db: Database, site_id: int, corrections: dict[str, list[str]]) -> Site:
    """Takes the owner's word on which IDs are theirs, and audits again at once."""
    with db.write() as session:
        site = lock_site(session, site_id)
        site.corrected_ids = corrections
        _learn(session, site)
        _warn(session, site)
        site.counts = status_counts(session, site_id)
        return site


def id_uses(db: Database, site_id: int) -> list[IdUse]:
    with db.read() as session:
        return _uses(session, site_id)


def _uses(session: Session, site_id: int) -> list[IdUse]:
    distinct = (sa.func.count(LINK.id.distinct()), sa.func.count(PLACE_ID.distinct()))
    query = sa.select(LINK.id_scope, LINK.publisher_id, *distinct).select_from(LINKS.join(PLACEMENTS))
    query = query.where(*current(site_id), LINK.id_scope.is_not(None), LINK.publisher_id.is_not(None))
    return [IdUse(*row) for row in run(session, query.group_by(LINK.id_scope, LINK.publisher_id))]


def _learn(session: Session, site: Site) -> None:
    own = learn_own_ids(_uses(session, site.id), site.corrected_ids)
    # Or taking the last tag off a dead link would take its problem off the lists.
    troubled = sa.select(LINK.id_scope).distinct().select_from(LINKS_WITH_TARGETS)
    troubled = troubled.where(LINK.site_id == site.id, LINK.posts > 0, TARGET.failing_since.is_not(None))
    if lapsed := [scope for scope in site.own_ids if is_store(scope) and not own.get(scope)]:
        kept = session.scalars(troubled.where(LINK.id_scope.in_(lapsed)))
        own |= {scope: frozenset(site.own_ids[scope]) for scope in kept}
    site.own_ids = {scope: sorted(ids) for scope, ids in own.items()}
    tagged = [scope for scope, ids in own.items() if ids and is_store(scope)]
    untagged = (LINK.site_id == site.id, LINK.kind == LinkKind.UNTAGGED, LINK.id_scope.in_(tagged))
    run(session, LINKS.update().where(*untagged).values(kind=LinkKind.AFFILIATE, resolve_after=None))
    # They leave the list again once the site stops tagging their store.
    bare = (LINK.publisher_id.is_(None), LINK.id_scope.startswith("amazon."), LINK.id_scope.not_in(tagged))
    direct = LINK.looks == LOOKS.index(LinkKind.UNTAGGED)
    hidden = (LINK.looks == LOOKS.index(LinkKind.CANDIDATE)) & ~LINK.sponsored
    unlisted = {"kind": LinkKind.UNTAGGED, "warnings": ""}
    for which, resolve_after in ((direct, None), (hidden, now())):
        listed = LINKS.update().where(*current(site.id), *bare, which)
        run(session, listed.values(**unlisted, resolve_after=resolve_after))


def _warn(session: Session, site: Site) -> None:
    own = {scope: frozenset(ids) for scope, ids in site.own_ids.items()}

    @cache
    def audit(
        network: str | None, scope: str | None, publisher: str | None, bare: bool, traced: str, hidden: bool
    ) -> dict[str, Any]:
        found = {*id_warnings(network, scope, publisher, own), *traced.split()}
        found |= {AuditWarning.MISSING_SPONSORED} if bare else set()
        found |= {AuditWarning.MISSING_TAG} if hidden else set()
        return {"warnings": " ".join(sorted(found)), "meant_id": slip_of(scope, publisher, own)}

    grounds = (
        LINK.network,
        LINK.id_scope,
        LINK.publisher_id,
        LINK.undisclosed_posts > 0,
        TARGET.trace_warnings,
    )
    query = sa.select(LINK.id, LINK.url, LINK.warnings, LINK.meant_id, *grounds).select_from(
        LINKS_WITH_TARGETS
    )
    changed: dict[int, dict[str, Any]] = {}
    for link_id, url, warnings, meant_id, *facts in run(session, query.where(*current(site.id))):
        if (found := audit(*facts, hides_its_id(url))) != {"warnings": warnings, "meant_id": meant_id}:
            changed[link_id] = dict(found)
    update_each(session, LINKS, changed)
