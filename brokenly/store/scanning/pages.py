"""Stores what a source reads: additions at once, while losses are held until the crawl is judged."""

import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter
from sqlmodel import Session

from brokenly.model.documents import Coverage, Document, FormerPage, KnownPage, Outline, PageContent
from brokenly.model.jobs import Fate, PageOutcome
from brokenly.model.links import LinkKind
from brokenly.model.site_kinds import Feature
from brokenly.rules.crawling.cdn import WARM
from brokenly.rules.crawling.page_errors import MERGED
from brokenly.rules.crawling.read_belief import Doubt, loses_nothing
from brokenly.rules.crawling.redirects import fate_of_merged
from brokenly.store import traffic
from brokenly.store.database import Database, run, update_each
from brokenly.store.scanning import link_queue, link_totals, placements, replacements
from brokenly.store.scanning.claims import Claim
from brokenly.store.sites import lock_site
from brokenly.store.tables.columns import now, url_hash
from brokenly.store.tables.jobs import HELD, HELD_PAGES, TASK, TASKS, Job
from brokenly.store.tables.links import LINK, LINKS, PLACEMENT
from brokenly.store.tables.sites import PAGE, PAGES

OUTLINE = TypeAdapter(Outline)
CONTENT = TypeAdapter(PageContent)
_PLACEMENTS = sa.select(sa.func.count()).where(PLACEMENT.page_id == PAGE.id).scalar_subquery()
FORMER_COLUMNS = (
    PAGE.title,
    PAGE.outline.label("former_outline"),
    sa.case((PAGE.outline.is_(None), _PLACEMENTS), else_=0).label("placements"),
)
_OUTCOME = [field.name for field in fields(PageOutcome)]


@dataclass(frozen=True, slots=True, kw_only=True)
class EarlierTask:
    ended_at: str
    requested: bool
    failed: bool


def former_page(row: Any) -> FormerPage:
    """From a row that has FORMER_COLUMNS."""
    outline = OUTLINE.validate_json(row.former_outline) if row.former_outline else None
    return FormerPage(title=row.title, outline=outline, placements=row.placements)


def known_pages(claim: Claim) -> dict[str, KnownPage]:
    # A page with no outline must be read afresh, to get one.
    read_with = sa.case((PAGE.outline.is_(None), ""), else_=PAGE.read_with).label("read_with")
    query = sa.select(PAGE.url, PAGE.etag, PAGE.last_modified, read_with, PAGE.added_job_id)
    with claim.db.read() as session:
        return {
            row.url: KnownPage(
                etag=row.etag,
                last_modified=row.last_modified,
                read_with=row.read_with,
                is_new=row.added_job_id == claim.job_id,
            )
            for row in run(session, query.where(PAGE.site_id == claim.site_id))
        }


def views_by_url(db: Database, site_id: int, page_urls: list[str]) -> Counter[str]:
    """Whether or not they have been crawled."""
    with db.read() as session:
        return traffic.views_of(session, site_id, page_urls)


def internal_links(claim: Claim, url: str) -> list[str]:
    """As this job read them, or else as they were stored."""
    page = (PAGE.site_id == claim.site_id, PAGE.url_hash == url_hash(url))
    held = sa.select(HELD.content).where(*page, HELD.page_id == PAGE.id, HELD.job_id == claim.job_id)
    with claim.db.read() as session:
        if content := session.scalar(held):
            return CONTENT.validate_json(zlib.decompress(content)).internal_links or []
        packed = session.scalar(sa.select(PAGE.internal_links).where(*page))
    return zlib.decompress(packed).decode().split() if packed else []


def crawled_by(claim: Claim) -> dict[str, EarlierTask]:
    """What earlier attempts at the job crawled."""
    query = sa.select(TASK.url, TASK.final_url, TASK.response_time, TASK.error_code)
    with claim.db.read() as session:
        return {
            row.url: EarlierTask(
                ended_at=row.final_url or row.url,
                requested=row.response_time is not None,
                failed=row.error_code is not None,
            )
            for row in run(session, query.where(TASK.job_id == claim.job_id))
        }


def save_documents(claim: Claim, documents: list[Document], read_with: str, total_tasks: int) -> None:
    with claim.write() as session:
        run(session, TASKS.insert(), [_task_row(claim, document) for document in documents])
        addresses = {url for document in documents for url in (document.found.url, document.ended_at)}
        query = sa.select(PAGE.id, PAGE.url, *FORMER_COLUMNS)
        earlier = run(session, query.where(*_at(claim, addresses), PAGE.added_job_id != claim.job_id))
        sorting = _Sorting(claim, {row.url: row for row in earlier})
        for document in documents:
            sorting.add(document)

        run(session, PAGES.update().where(*_at(claim, addresses)).values(seen_job_id=claim.job_id))
        # A later read of a page, even by another job, takes the place of one that is held.
        replaced = sa.select(PAGE.id).where(*_at(claim, [content.url for content in sorting.contents]))
        run(session, HELD_PAGES.delete().where(HELD.page_id.in_(replaced)))
        run(session, HELD_PAGES.delete().where(HELD.page_id.in_(list(sorting.held))))
        run(session, HELD_PAGES.insert(), list(sorting.held.values()))
        store_contents(session, claim, sorting.contents, read_with, sorting.unchanged)
        claim.count(session, **_counters([document.outcome for document in documents]))
        session.get_one(Job, claim.job_id).total_tasks = total_tasks


def store_contents(
    session: Session, claim: Claim, contents: list[PageContent], read_with: str, unchanged: Iterable[str] = ()
) -> None:
    """Takes these reads as true, and has their links checked."""
    by_hash = {url_hash(page.url): page for page in contents}
    if by_hash:
        page_ids = _save_rows(session, claim, by_hash, read_with)
        placements.save_placements(
            session, claim, {page_ids[key]: page.found_links for key, page in by_hash.items()}
        )
    these = _at(claim, [*(page.url for page in contents), *unchanged])
    believed = {"seen_job_id": claim.job_id, "doubted_since": None, "doubted_reads": 0}
    run(session, PAGES.update().where(*these).values(believed))
    on_them = sa.select(PLACEMENT.link_id).where(PLACEMENT.page_id.in_(sa.select(PAGE.id).where(*these)))
    claim.count(session, links_found=link_queue.make_due(session, claim, LINK.id.in_(on_them)))


def close_crawl(claim: Claim, ordinary_for: timedelta) -> None:
    """Brings the links' totals in line with the pages that are left."""
    with claim.write() as session:
        site = lock_site(session, claim.site_id)  # or an import of views could be half seen
        own = PAGE.site_id == claim.site_id
        if site.kind.has(Feature.PAGE_VIEWS):
            traffic.set_page_views(session, claim.site_id)
        link_totals.recount(session, claim.site_id)
        replacements.rejoin_relabelled(session, claim)
        are_pages = (LINK.kind == LinkKind.CANDIDATE, LINK.url_hash.in_(sa.select(PAGE.url_hash).where(own)))
        ordinary = {"kind": LinkKind.OTHER, "resolve_after": now() + ordinary_for}
        run(session, LINKS.update().where(LINK.site_id == claim.site_id, *are_pages).values(ordinary))
        job = session.get_one(Job, claim.job_id)
        job.crawled, job.total_tasks = True, job.finished_tasks


def believe_crawl(claim: Claim, coverage: Coverage) -> None:
    with claim.write() as session:
        site = lock_site(session, claim.site_id)
        site.had_sitemap |= coverage.used_sitemap
        if coverage.kept_unlisted:
            site.unlisted_since = site.unlisted_since or now()
        elif coverage.fate_of_unseen:
            site.unlisted_since = None
        session.get_one(Job, claim.job_id).believed = True


class _Sorting:
    """Parts a batch into what can be stored now and what must wait."""

    def __init__(self, claim: Claim, earlier: dict[str, Any]) -> None:
        self._claim, self._earlier = claim, earlier
        self.contents: list[PageContent] = []
        self.unchanged: list[str] = []
        self.held: dict[int, dict[str, Any]] = {}

    def add(self, document: Document) -> None:
        content, fate = document.content, document.fate
        asked, reached = self._earlier.get(document.found.url), self._earlier.get(document.ended_at)
        if content and reached and loses_nothing(former_page(reached), content.outline):
            self.contents.append(content)
            if fate and asked and asked is not reached:
                self._hold(asked, document, fate, document.cause)
                return
        elif fate:
            if asked:
                error_page = content if fate is Fate.VANISHED and asked is reached else None
                self._hold(asked, document, fate, document.cause, error_page)
            elif content and not reached:
                self.contents.append(content)
            return
        elif not content:
            self.unchanged.append(document.ended_at)
        elif page := reached or asked:
            self._hold(page, document, Fate.CHANGED, "", content)
        else:
            self.contents.append(content)
        if asked and reached and asked is not reached:
            self._merge(asked, reached, document)

    def _merge(self, asked: Any, reached: Any, document: Document) -> None:
        was = former_page(asked).outline
        end = document.content.outline if document.content else former_page(reached).outline
        meets_password = bool(end and end.asks_password and not (was and was.asks_password))
        fate = fate_of_merged(asked.title, reached.title, meets_password)
        self._hold(asked, document, fate, Doubt.DETOUR.value if meets_password else MERGED)

    def _hold(
        self, page: Any, document: Document, fate: Fate, cause: str, content: PageContent | None = None
    ) -> None:
        self.held[page.id] = {
            "job_id": self._claim.job_id,
            "page_id": page.id,
            "url": document.found.url,
            "fate": fate,
            "cause": cause,
            "outline": OUTLINE.dump_json(content.outline) if content else None,
            "content": zlib.compress(CONTENT.dump_json(content), 1) if content else None,
        }


def _at(claim: Claim, addresses: Iterable[str]) -> tuple[Any, ...]:
    return PAGE.site_id == claim.site_id, PAGE.url_hash.in_([url_hash(url) for url in addresses])


def _task_row(claim: Claim, document: Document) -> dict[str, Any]:
    outcome = document.outcome
    return {
        "job_id": claim.job_id,
        "completed_at": now(),
        "final_url": outcome.redirects[-1].url if outcome.redirects else None,
        **asdict(document.found),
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


def _save_rows(
    session: Session, claim: Claim, contents: dict[int, PageContent], read_with: str
) -> dict[int, int]:
    def values(page: PageContent) -> dict[str, Any]:
        links = page.internal_links
        row: dict[str, Any] = {
            "title": page.outline.title,
            "outline": OUTLINE.dump_json(page.outline),
            "edit_url": page.edit_url,
            "hidden_by": "\n".join(page.hidden_by),
            "readers_links": "\n".join(page.readers_links),
            "etag": page.etag,
            "last_modified": page.last_modified,
            "read_with": read_with,
        }
        if page.views is not None:
            row["views"] = page.views
        if links is None:  # a rescan follows none, and must not cut the way to other pages
            return row
        return row | {"internal_links": zlib.compress("\n".join(links).encode(), 1) if links else None}

    ids = sa.select(PAGE.url_hash, PAGE.id).where(
        PAGE.site_id == claim.site_id, PAGE.url_hash.in_(list(contents))
    )
    known = dict(run(session, ids).all())
    update_each(session, PAGES, {known[key]: values(contents[key]) for key in known})
    added = {"site_id": claim.site_id, "added_job_id": claim.job_id}
    new = [
        {**added, "internal_links": None, "url_hash": key, "url": page.url, **values(page)}
        for key, page in contents.items()
        if key not in known
    ]
    run(session, PAGES.insert(), new)
    return dict(run(session, ids).all())
