"""Gives each link its target, and makes one of two targets that turn out to be the same."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly import __version__
from brokenly.model.verdict import AlertState, Availability, ChangeKind, Status
from brokenly.rules.affiliate.target import target_key
from brokenly.rules.urls.display import searchable
from brokenly.rules.urls.mistyped import corrected
from brokenly.rules.urls.page_kinds import shop_of
from brokenly.store.database import run, update_each
from brokenly.store.scanning import ledger
from brokenly.store.scanning.claims import Claim
from brokenly.store.scanning.standing import show_on_links
from brokenly.store.tables.columns import url_hash
from brokenly.store.tables.links import LINK, LINKS
from brokenly.store.tables.mail import TOLD, TOLD_ROWS
from brokenly.store.tables.sites import SITE
from brokenly.store.tables.targets import (
    CHANGE,
    CHANGES,
    CHECKS,
    REPLACEMENT,
    REPLACEMENTS,
    TARGET,
    TARGETS,
    Target,
)

_REREAD_AT_ONCE = 2000
# Where it led is kept, for a later check to be compared with.
UNCHECKED: dict[str, Any] = {
    "status": Status.PENDING,
    "reason": "not_checked",
    "message": "",
    "notes": [],
    "http_status": None,
    "stock": Availability.UNKNOWN,
    "stock_unstated": False,
    "variant_url": None,
}


def read_from(url: str, destination: str | None, home: str) -> dict[str, Any]:
    """The columns that follow from a link's address."""
    return {
        "read_by": __version__,
        "searchable": searchable(url, destination or ""),
        "on_own_site": shop_of(url) == shop_of(home) and not corrected(url),
    }


def ids_for(session: Session, claim: Claim, urls: Sequence[str]) -> list[int]:
    """The target of each, made if it is new."""
    keys = [url_hash(target_key(url)) for url in urls]
    ids = _ids_by_key(session, claim.site_id, keys)
    if new := [{"site_id": claim.site_id, "key_hash": key} for key in dict.fromkeys(keys) if key not in ids]:
        ids.update(run(session, TARGETS.insert().returning(TARGET.key_hash, TARGET.id), new).all())
    return [ids[key] for key in keys]


def bring_back(session: Session, target_ids: Sequence[int]) -> None:
    """What was known of a retired target is stale. If its problem counted as over, the next one is new."""
    query = sa.select(TARGET.id, TARGET.failing_since)
    back = run(session, query.where(TARGET.id.in_(target_ids), TARGET.retired_at.is_not(None))).all()
    afresh = {"conclusive_status": None, "conclusive_since": None}
    rows = {
        row.id: {"retired_at": None, **UNCHECKED, **({} if row.failing_since else afresh)} for row in back
    }
    update_each(session, TARGETS, rows)
    if rows:
        run(session, REPLACEMENTS.delete().where(REPLACEMENT.target_id.in_(list(rows))))


def reread_links(claim: Claim) -> None:
    """A new version may know more networks, and so see that links which were stored apart are one."""
    query = sa.select(LINK.id, LINK.url, LINK.destination).where(
        LINK.site_id == claim.site_id, LINK.read_by != __version__
    )
    while True:
        with claim.write() as session:
            if not (links := run(session, query.order_by(LINK.id).limit(_REREAD_AT_ONCE)).all()):
                return
            home = session.scalar(sa.select(SITE.url).where(SITE.id == claim.site_id))
            _move_to_present_keys(session, claim, {link.id: link.url for link in links})
            update_each(
                session, LINKS, {link.id: read_from(link.url, link.destination, home) for link in links}
            )


def merge(session: Session, kept_id: int, other_id: int) -> None:
    """The kept target has the verdict. Of a problem that both have, the earlier start and its alert count."""
    kept, other = session.get_one(Target, kept_id), session.get_one(Target, other_id)
    kept.ignored, kept.product = kept.ignored or other.ignored, kept.product or other.product
    if not (kept.gtin or kept.brand or kept.sku or kept.mpn):
        kept.gtin, kept.brand, kept.sku, kept.mpn = other.gtin, other.brand, other.sku, other.mpn
    kept.snoozed_until = max(filter(None, (kept.snoozed_until, other.snoozed_until)), default=None)
    superfluous = other
    if kept.failing_since and other.failing_since:
        if other.failing_since < kept.failing_since:
            superfluous, kept.failing_since = kept, other.failing_since
            kept.broke_in_job, kept.worked_in_job = other.broke_in_job, other.worked_in_job
            if other.conclusive_status is kept.conclusive_status:
                kept.conclusive_since = other.conclusive_since
        told = sa.select(TOLD.recipient_id).where(TOLD.target_id == kept_id)
        only_other = TOLD_ROWS.update().where(TOLD.target_id == other_id, TOLD.recipient_id.not_in(told))
        run(session, only_other.values(target_id=kept_id))
    untold = (CHANGE.kind == ChangeKind.BROKE, CHANGE.alert_state != AlertState.DONE)
    run(session, CHANGES.delete().where(CHANGE.target_id == superfluous.id, *untold))
    ledger.give_back(session, [other_id])
    for table in (LINKS, CHECKS, CHANGES):
        run(session, table.update().where(table.c.target_id == other_id).values(target_id=kept_id))
    run(
        session,
        REPLACEMENTS.update().where(REPLACEMENT.successor_id == other_id).values(successor_id=kept_id),
    )
    session.delete(other)
    session.flush()
    show_on_links(session, [kept_id])


def _ids_by_key(session: Session, site_id: int, keys: Sequence[int]) -> dict[int, int]:
    query = sa.select(TARGET.key_hash, TARGET.id).where(TARGET.site_id == site_id, TARGET.key_hash.in_(keys))
    return dict(run(session, query).all())


def _move_to_present_keys(session: Session, claim: Claim, urls: dict[int, str]) -> None:
    query = sa.select(LINK.id, TARGET.key_hash).join_from(LINKS, TARGETS).where(LINK.id.in_(list(urls)))
    stored = dict(run(session, query).all())
    for link_id, url in urls.items():
        if (key := url_hash(target_key(url))) != stored[link_id]:
            _move(session, claim, link_id, url, key)


def _move(session: Session, claim: Claim, link_id: int, url: str, key: int) -> None:
    own_id = session.scalar(sa.select(LINK.target_id).where(LINK.id == link_id))
    settled = sa.exists().where(LINK.target_id == own_id, LINK.id < link_id)
    if session.scalar(sa.select(settled)):  # an earlier spelling has decided what that target is
        [target_id] = ids_for(session, claim, [url])
        run(session, LINKS.update().where(LINK.id == link_id).values(target_id=target_id))
        show_on_links(session, [target_id])
        return
    if same_id := _ids_by_key(session, claim.site_id, [key]).get(key):
        order = (TARGET.retired_at.is_not(None), TARGET.checked_at.desc().nulls_last())
        both = sa.select(TARGET.id).where(TARGET.id.in_([own_id, same_id])).order_by(*order)
        own_id, *others = session.scalars(both)
        for other_id in others:
            merge(session, own_id, other_id)
    run(session, TARGETS.update().where(TARGET.id == own_id).values(key_hash=key))
