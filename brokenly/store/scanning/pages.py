"""Stores what a crawl reads."""

import zlib
from collections import Counter
from dataclasses import asdict, fields
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.findings import CrawledPage, FoundLink, KnownPage, PageContent
from brokenly.model.jobs import PageOutcome
from brokenly.model.links import LinkKind
from brokenly.rules.crawling.cdn import WARM
from brokenly.store import traffic
from brokenly.store.database import Database, in_chunks, run, update_each
from brokenly.store.scanning import link_queue, link_totals
from brokenly.store.scanning.claims import Claim
from brokenly.store.sites import lock_site
from brokenly.store.tables.columns import now, url_hash
from brokenly.store.tables.jobs import TASK, TASKS, Job
from brokenly.store.tables.links import LINK, LINKS, LOOKS, PLACEMENT, PLACEMENTS
from brokenly.store.tables.sites import PAGE, PAGES

_OUTCOME = [field.name for field in fields(PageOutcome)]


def known_pages(db: Database, site_id: int) -> dict[str, KnownPage]:
    query = sa.select(PAGE.url, PAGE.etag, PAGE.last_modified, PAGE.read_with).where(PAGE.site_id == site_id)
    with db.read() as session:
        return {url: KnownPage(*rest) for url, *rest in run(session, query)}


def views_by_url(db: Database, site_id: int, page_urls: list[str]) -> Counter[str]:
    """Whether or not they have been crawled."""
    with db.read() as session:
        return traffic.views_of(session, site_id, page_urls)


def internal_links(db: Database, site_id: int, url: str) -> list[str]:
    query = sa.select(PAGE.internal_links).where(PAGE.site_id == site_id, PAGE.url_hash == url_hash(url))
    with db.read() as session:
        packed = session.scalar(query)
    return zlib.decompress(packed).decode().split() if packed else []


def crawled_by(claim: Claim) -> dict[str, tuple[str, bool]]:
    """What earlier attempts at the job crawled: where each URL ended, and whether it was requested."""
    asked = TASK.response_time.is_not(None)
    query = sa.select(TASK.url, TASK.final_url, asked).where(TASK.job_id == claim.job_id)
    with claim.db.read() as session:
        return {url: (final or url, requested) for url, final, requested in run(session, query)}


def save_pages(claim: Claim, crawled: list[CrawledPage], read_with: str, total_tasks: int) -> None:
    with claim.write() as session:
        run(session, TASKS.insert(), [_task_row(claim, page) for page in crawled])
        gone = [url_hash(page.gone) for page in crawled if page.gone]
        if gone:
            run(session, PAGES.delete().where(PAGE.site_id == claim.site_id, PAGE.url_hash.in_(gone)))
        contents = {url_hash(page.content.url): page.content for page in crawled if page.content}
        if contents:
            page_ids = _save_contents(session, claim, contents, read_with)
            _save_placements(
                session, claim, {page_ids[key]: page.found_links for key, page in contents.items()}
            )

        standing = [*contents, *(url_hash(page.kept) for page in crawled if page.kept)]
        these = (PAGE.site_id == claim.site_id, PAGE.url_hash.in_(standing))
        run(session, PAGES.update().where(*these).values(seen_job_id=claim.job_id))
        on_them = sa.select(PLACEMENT.link_id).where(PLACEMENT.page_id.in_(sa.select(PAGE.id).where(*these)))
        found = link_queue.make_due(session, claim, LINK.id.in_(on_them))
        claim.count(session, links_found=found, **_counters([page.outcome for page in crawled]))
        session.get_one(Job, claim.job_id).total_tasks = total_tasks


def close_crawl(claim: Claim, retire_unseen: bool, used_sitemap: bool, ordinary_for: timedelta) -> None:
    """Drops the pages that a whole crawl no longer found, and with them the links that only they held."""
    with claim.write() as session:
        site = lock_site(session, claim.site_id)  # or an import of views could be half seen
        own = PAGE.site_id == claim.site_id
        if retire_unseen:
            run(session, PAGES.delete().where(own, PAGE.seen_job_id < claim.job_id))
        traffic.set_page_views(session, claim.site_id)
        link_totals.recount(session, claim.site_id)
        are_pages = (LINK.kind == LinkKind.CANDIDATE, LINK.url_hash.in_(sa.select(PAGE.url_hash).where(own)))
        ordinary = {"kind": LinkKind.OTHER, "resolve_after": now() + ordinary_for}
        run(session, LINKS.update().where(LINK.site_id == claim.site_id, *are_pages).values(ordinary))
        job = session.get_one(Job, claim.job_id)
        job.crawled, job.total_tasks = True, job.finished_tasks
        if used_sitemap:
            site.had_sitemap = True


def _task_row(claim: Claim, page: CrawledPage) -> dict[str, Any]:
    outcome = page.outcome
    return {
        "job_id": claim.job_id,
        "completed_at": now(),
        "final_url": outcome.redirects[-1].url if outcome.redirects else None,
        **asdict(page.found),
        **{name: getattr(outcome, name) for name in _OUTCOME},
    }


def _counters(outcomes: list[PageOutcome]) -> dict[str, int]:
    counters: Counter[str] = Counter()
    for outcome in outcomes:
        counters[f"{outcome.status}TASKS"] += 1
        counters["total_bytes"] += outcome.size
        if outcome.status_code is not None:
            counters.update(timed_tasks=1, total_response_time=outcome.response_time or 0)
        if outcome.cache_status:
            counters.update(cache_answers=1, cache_hits=int(outcome.cache_status in WARM))
    return counters


def _save_contents(
    session: Session, claim: Claim, contents: dict[int, PageContent], read_with: str
) -> dict[int, int]:
    def values(page: PageContent) -> dict[str, Any]:
        links = page.internal_links
        return {
            "title": page.title,
            "etag": page.etag,
            "last_modified": page.last_modified,
            "read_with": read_with,
            "internal_links": zlib.compress("\n".join(links).encode(), 1) if links else None,
        }

    ids = sa.select(PAGE.url_hash, PAGE.id).where(
        PAGE.site_id == claim.site_id, PAGE.url_hash.in_(list(contents))
    )
    known = dict(run(session, ids).all())
    update_each(session, PAGES, {known[key]: values(contents[key]) for key in known})
    if known:
        run(session, PLACEMENTS.delete().where(PLACEMENT.page_id.in_(list(known.values()))))
    new = [
        {"site_id": claim.site_id, "url_hash": key, "url": page.url, **values(page)}
        for key, page in contents.items()
        if key not in known
    ]
    run(session, PAGES.insert(), new)
    return dict(run(session, ids).all())


def _save_placements(session: Session, claim: Claim, by_page: dict[int, list[FoundLink]]) -> None:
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
