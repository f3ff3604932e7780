"""Stores what a crawl reads."""

import zlib
from collections import Counter
from dataclasses import asdict, fields
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.findings import CrawledPage, KnownPage, PageContent
from brokenly.model.jobs import PageOutcome
from brokenly.model.links import LinkKind
from brokenly.rules.crawling.cdn import WARM
from brokenly.store import traffic
from brokenly.store.database import Database, run, update_each
from brokenly.store.scanning import link_queue, link_totals, placements
from brokenly.store.scanning.claims import Claim
from brokenly.store.sites import lock_site
from brokenly.store.tables.columns import now, url_hash
from brokenly.store.tables.jobs import TASK, TASKS, Job
from brokenly.store.tables.links import LINK, LINKS, PLACEMENT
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
            placements.save_placements(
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
        counters[f"{outcome.status}_tasks"] += 1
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
    new = [
        {"site_id": claim.site_id, "url_hash": key, "url": page.url, **values(page)}
        for key, page in contents.items()
        if key not in known
    ]
    run(session, PAGES.insert(), new)
    return dict(run(session, ids).all())
