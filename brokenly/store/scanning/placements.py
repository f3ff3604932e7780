"""Stores the links that pages hold."""

from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.findings import FoundLink
from brokenly.model.links import LinkKind
from brokenly.store.database import in_chunks, run, update_each
from brokenly.store.scanning.claims import Claim
from brokenly.store.tables.columns import url_hash
from brokenly.store.tables.links import LINK, LINKS, LOOKS, PLACEMENT, PLACEMENTS


def save_placements(session: Session, claim: Claim, by_page: dict[int, list[FoundLink]]) -> None:
    """Replaces what these pages held."""
    run(session, PLACEMENTS.delete().where(PLACEMENT.page_id.in_(list(by_page))))
    strongest: dict[str, FoundLink] = {}
    for found_links in by_page.values():
        for found_link in found_links:
            if _strength(found_link) > _strength(strongest.setdefault(found_link.anchor.url, found_link)):
                strongest[found_link.anchor.url] = found_link
    link_ids: dict[str, int] = {}
    for chunk in in_chunks(list(strongest.values())):
        link_ids |= _save_links(session, claim, {url_hash(s.anchor.url): s for s in chunk})
    rows = [
        {
            "page_id": page_id,
            "link_id": link_ids[s.anchor.url],
            "anchor_text": s.anchor.text,
            "rel": s.anchor.rel,
            "section": s.anchor.section,
            "hidden": s.anchor.hidden,
            "looks": LOOKS.index(s.looks),
            "sponsored": s.anchor.sponsored,
            "disclosed": s.anchor.sponsored or "nofollow" in s.anchor.rel.split(),
            "checkable": s.checkable,
        }
        for page_id, found_links in by_page.items()
        for s in found_links
    ]
    run(session, PLACEMENTS.insert(), rows)


def _strength(found_link: FoundLink) -> tuple[int, bool]:
    return LOOKS.index(found_link.looks), found_link.anchor.sponsored


def _save_links(session: Session, claim: Claim, found_links: dict[int, FoundLink]) -> dict[str, int]:
    """Adds new links and promotes known ones. Demoting waits until every page has been read."""

    def values(found_link: FoundLink) -> dict[str, Any]:
        return {
            "kind": found_link.looks,
            "looks": LOOKS.index(found_link.looks),
            "sponsored": found_link.anchor.sponsored,
            **found_link.facts.by_name(),
        }

    query = sa.select(LINK.url_hash, LINK.id, LINK.looks, LINK.posts, LINK.kind)
    query = query.where(LINK.site_id == claim.site_id, LINK.url_hash.in_(list(found_links)))
    known = {row.url_hash: row for row in run(session, query)}
    changed: dict[int, dict[str, Any]] = {}
    for key, row in known.items():
        looks = LOOKS.index(found_links[key].looks)
        if looks > row.looks:
            promoted = {"looks": looks} if row.kind is LinkKind.AFFILIATE else values(found_links[key])
            changed[row.id] = promoted | {"resolve_after": None}
        if not row.posts:
            changed.setdefault(row.id, {})["posts"] = 1
    update_each(session, LINKS, changed)

    ids = {key: row.id for key, row in known.items()}
    new = [
        {
            "site_id": claim.site_id,
            "url_hash": key,
            "url": s.anchor.url,
            "checkable": s.checkable,
            **values(s),
        }
        for key, s in found_links.items()
        if key not in known
    ]
    if new:
        ids.update(run(session, LINKS.insert().returning(LINK.url_hash, LINK.id), new).all())
    return {found_link.anchor.url: ids[key] for key, found_link in found_links.items()}
