"""Stores the links that pages hold."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.findings import FoundLink, LinkFacts
from brokenly.model.links import LinkKind, Place
from brokenly.model.verdict import AuditWarning, Status
from brokenly.rules.verdicts.fixes import Spot
from brokenly.store.database import in_chunks, insert_each, run, update_each
from brokenly.store.scanning import replacements, targets
from brokenly.store.scanning.claims import Claim
from brokenly.store.scanning.standing import show_on_links
from brokenly.store.tables.columns import url_hash
from brokenly.store.tables.links import LINK, LINKS, LINKS_WITH_TARGETS, LOOKS, PLACEMENT, PLACEMENTS
from brokenly.store.tables.sites import PAGE, SITE
from brokenly.store.tables.targets import REPLACEMENT, TARGET

# The ids of pages, once for each placement of a problem.
TROUBLED_PAGES = (
    sa.select(PLACEMENT.page_id)
    .select_from(PLACEMENTS.join(LINKS_WITH_TARGETS))
    .where(TARGET.failing_since.is_not(None))
)


def save_placements(session: Session, claim: Claim, by_page: Mapping[int, Sequence[FoundLink]]) -> None:
    """Replaces what these pages held."""
    strongest: dict[str, FoundLink] = {}
    for found_links in by_page.values():
        for found in found_links:
            if _strength(found) > _strength(strongest.setdefault(found.anchor.url, found)):
                strongest[found.anchor.url] = found
    links: dict[str, Any] = {}
    for chunk in in_chunks(list(strongest.values())):
        links |= _save_links(session, claim, chunk)
    now_held = {
        page_id: [
            Spot(links[found.anchor.url].target_id, found.anchor.text, found.anchor.url)
            for found in found_links
        ]
        for page_id, found_links in by_page.items()
    }
    replacements.note_edited(session, claim, now_held)
    run(session, PLACEMENTS.delete().where(PLACEMENT.page_id.in_(list(by_page))))
    rows = (
        _placement_row(page_id, links[found.anchor.url].id, found)
        for page_id, found_links in by_page.items()
        for found in found_links
    )
    insert_each(session, PLACEMENTS, rows)


def also_shown_on(claim: Claim) -> list[str]:
    """Other pages whose copy or template still shows what the job's post has just had mended."""
    read = sa.select(PAGE.id).where(PAGE.site_id == claim.site_id, PAGE.seen_job_id == claim.job_id)
    held = sa.select(LINK.id).join(PLACEMENTS).where(PLACEMENT.page_id.in_(read)).correlate(None)
    lost = sa.select(REPLACEMENT.target_id).where(REPLACEMENT.site_id == claim.site_id)
    lost = lost.where(REPLACEMENT.job_id == claim.job_id)
    respelt = LINK.target_id.in_(held.with_only_columns(LINK.target_id)) & LINK.id.not_in(held)
    costly = LINK.warnings.not_in(("", AuditWarning.MISSING_SPONSORED.value))
    was_in_doubt = LINK.target_id.in_(lost) & (LINK.status != Status.HEALTHY)
    mended = sa.select(LINK.id).where(was_in_doubt | (respelt & costly)).correlate(None)
    showing = sa.select(PLACEMENT.page_id).where(PLACEMENT.link_id.in_(mended), PLACEMENT.place != Place.POST)
    query = sa.select(PAGE.url).where(PAGE.id.in_(showing), PAGE.seen_job_id != claim.job_id)
    with claim.db.read() as session:
        return list(session.scalars(query.order_by(PAGE.id)))


def pages_with_problems(claim: Claim) -> set[str]:
    posts = TROUBLED_PAGES.where(TARGET.site_id == claim.site_id, PLACEMENT.place == Place.POST)
    with claim.db.read() as session:
        return set(session.scalars(sa.select(PAGE.url).where(PAGE.id.in_(posts))))


def has_any(claim: Claim) -> bool:
    """Whether a stored page of the site holds a link."""
    held = sa.exists().where(PLACEMENT.page_id == PAGE.id, PAGE.site_id == claim.site_id)
    with claim.db.read() as session:
        return bool(session.scalar(sa.select(held)))


def _placement_row(page_id: int, link_id: int, found: FoundLink) -> dict[str, Any]:
    anchor = found.anchor
    return {
        "page_id": page_id,
        "link_id": link_id,
        "anchor_text": anchor.text,
        "heading": anchor.heading,
        "line": anchor.line,
        "rel": anchor.rel,
        "section": anchor.section,
        "in_widget": anchor.in_widget,
        "quoted": anchor.quoted,
        "hidden": anchor.hidden,
        "looks": LOOKS.index(found.looks),
        "sponsored": anchor.sponsored,
        "disclosed": anchor.is_disclosed,
        "checkable": found.checkable,
    }


def _strength(found: FoundLink) -> tuple[int, bool]:
    return LOOKS.index(found.looks), found.anchor.sponsored


def _save_links(session: Session, claim: Claim, found_links: Sequence[FoundLink]) -> dict[str, Any]:
    """Adds new links and promotes known ones, and gives each URL's `id` and `target_id`.

    Demoting waits until every page has been read.
    """
    by_hash = {url_hash(found.anchor.url): found for found in found_links}
    ids = (LINK.url_hash, LINK.id, LINK.target_id)
    query = sa.select(*ids, LINK.looks, LINK.posts, LINK.kind).where(LINK.site_id == claim.site_id)
    rows = {row.url_hash: row for row in run(session, query.where(LINK.url_hash.in_(list(by_hash))))}
    changed: dict[int, dict[str, Any]] = {}
    for key, row in rows.items():
        looks = LOOKS.index(by_hash[key].looks)
        if looks > row.looks:
            promoted = {"looks": looks} if row.kind is LinkKind.AFFILIATE else _link_values(by_hash[key])
            changed[row.id] = promoted | {"resolve_after": None}
        if not row.posts:
            changed.setdefault(row.id, {})["posts"] = 1
    update_each(session, LINKS, changed)
    arriving = [row.target_id for row in rows.values() if not row.posts]
    if new := {key: found for key, found in by_hash.items() if key not in rows}:
        home = session.scalar(sa.select(SITE.url).where(SITE.id == claim.site_id))
        target_ids = targets.ids_for(session, claim, [found.anchor.url for found in new.values()])
        hidden = _uncovered(session, target_ids)
        values = [
            {"site_id": claim.site_id, "url_hash": key, "url": found.anchor.url, "checkable": found.checkable}
            | {"target_id": target_id, **_new_link_values(found, hidden.get(target_id), home)}
            for (key, found), target_id in zip(new.items(), target_ids, strict=True)
        ]
        rows |= {row.url_hash: row for row in run(session, LINKS.insert().returning(*ids), values)}
        arriving += target_ids
    targets.bring_back(session, arriving)
    show_on_links(session, arriving)
    return {found.anchor.url: rows[key] for key, found in by_hash.items()}


def _uncovered(session: Session, target_ids: Sequence[int]) -> dict[int, LinkFacts]:
    """What each of these targets is known to earn through, by its latest spelling."""
    names = LinkFacts().by_name()
    query = sa.select(LINK.target_id, *(LINK[name] for name in names)).order_by(LINK.id)
    earning = (LINK.target_id.in_(target_ids), LINK.kind == LinkKind.AFFILIATE, LINK.network.is_not(None))
    rows = run(session, query.where(*earning)).mappings()
    return {row["target_id"]: LinkFacts(**{name: row[name] for name in names}) for row in rows}


def _new_link_values(found: FoundLink, hidden: LinkFacts | None, home: str) -> dict[str, Any]:
    """A new spelling of a cloak or short link hides what the others did, even while it cannot be asked."""
    # Most links have one placement, and these totals then spare their row a second write.
    totals = {
        "anchor_texts": found.anchor.text.casefold(),
        "undisclosed_posts": int(not found.anchor.is_disclosed),
    }
    values: dict[str, Any] = _link_values(found) | totals
    if hidden and not found.facts.network and found.looks in (LinkKind.CANDIDATE, LinkKind.AFFILIATE):
        values |= {"kind": LinkKind.AFFILIATE, **hidden.by_name()}
    return values | targets.read_from(found.anchor.url, values["destination"], home)


def _link_values(found: FoundLink) -> dict[str, Any]:
    looks = {"kind": found.looks, "looks": LOOKS.index(found.looks), "sponsored": found.anchor.sponsored}
    return looks | found.facts.by_name()
