"""Finds a site's pages: in its sitemaps, or else from its homepage."""

import asyncio
import logging
import re
from dataclasses import dataclass, field

from brokenly.model.errors import ScanFailed
from brokenly.model.jobs import FoundBy, FoundPage
from brokenly.model.notices import NoticeCode
from brokenly.model.trace import Failure
from brokenly.net.http.follow import follow
from brokenly.net.http.site_readings import SITEMAP
from brokenly.pipeline.run import Run
from brokenly.rules.crawling.page_errors import OUR_FAULT, page_error
from brokenly.rules.crawling.robots import Robots
from brokenly.rules.crawling.sitemap import Sitemap, parse_sitemap
from brokenly.rules.crawling.sitemap_text import ByteBudget
from brokenly.rules.urls import urls

USUAL_PLACES = (
    "sitemap.xml",
    "sitemap_index.xml",
    "wp-sitemap.xml",
    "sitemap-index.xml",
    "sitemap.xml.gz",
    "sitemap.txt",
    "sitemap/sitemap.xml",
)
MAX_DEPTH = 20
MAX_SITEMAPS = 50_000
MAX_PAGES = 1_000_000
MAX_ALL_SITEMAP_BYTES = 256 * 1024 * 1024
_SITEMAPS_AT_ONCE = 6  # each may be 50 MB
_NAMES_A_SITEMAP = re.compile(r"\.(xml|gz|txt|rss|atom)$", re.IGNORECASE)
# A sitemap at such an address is a slip in robots.txt, which no later scan will get past.
_NOWHERE = {Failure.NO_SUCH_HOST, Failure.PRIVATE_ADDRESS}
logger = logging.getLogger(__name__)


@dataclass(slots=True)
class CrawlPlan:
    home: str
    pages: dict[str, FoundPage] = field(default_factory=dict)
    follow_links: bool = False
    from_sitemap: bool = False
    whole: bool = True  # nothing hid a page from us, so one that is not found is gone
    revisit_known: bool = False  # the pages of earlier scans stand in for those that were hidden


@dataclass(frozen=True, slots=True)
class _Fetched:
    url: str  # after redirects
    sitemap: Sitemap | None
    fault: str = ""
    outage: bool = False  # it may exist, and we cannot know


async def expand(run: Run, start: str, robots: Robots) -> CrawlPlan:
    plan = CrawlPlan(urls.origin_of(start) + "/", follow_links=run.options.find_links)
    typed_sitemap = bool(_NAMES_A_SITEMAP.search(urls.path_of(start)))
    if run.options.use_sitemap:
        typed_sitemap = await _Expansion(run, plan).find(start, robots, typed_sitemap)
    plan.from_sitemap = bool(plan.pages)
    if not plan.from_sitemap:
        plan.follow_links = True
        if run.options.use_sitemap:
            run.notices.add(
                NoticeCode.NO_SITEMAP, "No sitemap lists any page, so the site was crawled from its homepage."
            )
        if run.site.had_sitemap:
            plan.whole, plan.revisit_known = False, run.options.use_sitemap

    entrances = [plan.home] if plan.follow_links or run.options.warm_cache else []
    entrances += [start] if start != plan.home and not typed_sitemap else []
    plan.pages = {url: FoundPage(url, FoundBy.LINK) for url in entrances} | plan.pages
    return plan


class _Expansion:
    def __init__(self, run: Run, plan: CrawlPlan) -> None:
        self._run, self._plan = run, plan
        self._seen: set[str] = set()
        self._at_once = asyncio.Semaphore(_SITEMAPS_AT_ONCE)
        self._budget = ByteBudget(MAX_ALL_SITEMAP_BYTES)
        self._outages: list[str] = []

    async def find(self, start: str, robots: Robots, typed_sitemap: bool) -> bool:
        """Says whether `start` is itself a sitemap."""
        typed = await self._fetch(start) if start != self._plan.home else None
        if typed and typed.sitemap:
            await self._descend([typed])
            # One sitemap among several says nothing of the pages that the others list.
            if self._run.job.url != self._run.site.url:
                self._plan.whole = False
                self._run.notices.add(NoticeCode.SOME_PATHS, f"Only the pages in {start} were read.")
        elif typed and typed_sitemap:
            raise ScanFailed(f"Cannot read the sitemap {start}: {typed.fault}")
        else:
            await self._descend(await self._fetch_all(robots.sitemaps))
            await self._look_in_usual_places(start)
        if not self._plan.pages and self._outages:
            raise ScanFailed(self._outages[0])
        self._drop_other_sites()
        return bool(typed and typed.sitemap)

    async def _look_in_usual_places(self, start: str) -> None:
        places = [self._plan.home + place for place in USUAL_PLACES]
        if folder := urls.path_of(start).strip("/"):
            places += [f"{self._plan.home}{folder}/{place}" for place in USUAL_PLACES[:3]]
        for place in places:
            if self._plan.pages:
                return
            await self._descend([f for f in await self._fetch_all([place]) if f.sitemap or f.outage])

    async def _descend(self, level: list[_Fetched]) -> None:
        for depth in range(MAX_DEPTH + 1):
            children = [child for fetched in level for child in self._take(fetched)]
            if not children:
                return
            if depth == MAX_DEPTH or len(self._seen) > MAX_SITEMAPS or len(self._plan.pages) >= MAX_PAGES:
                limits = f"{MAX_DEPTH} levels, {MAX_SITEMAPS:,} files or {MAX_PAGES:,} pages"
                self._incomplete(f"The sitemaps go past {limits}; the rest was not read.")
                return
            level = await self._fetch_all(children)

    def _take(self, fetched: _Fetched) -> list[str]:
        if not fetched.sitemap:
            message = f"Cannot read the sitemap {fetched.url}: {fetched.fault}"
            self._outages += [message] if fetched.outage else []
            self._incomplete(message)
            return []
        if fetched.sitemap.incomplete:
            self._incomplete(f"The sitemap {fetched.url} was read only in part: {fetched.sitemap.incomplete}")
        for url in fetched.sitemap.pages:
            if len(self._plan.pages) >= MAX_PAGES:
                self._incomplete(f"The sitemaps list more than {MAX_PAGES:,} pages; the rest was left out.")
                break
            self._plan.pages.setdefault(url, FoundPage(url, FoundBy.SITEMAP, fetched.url))
        return fetched.sitemap.children

    def _incomplete(self, message: str) -> None:
        self._plan.whole, self._plan.revisit_known = False, True
        self._run.notices.add(NoticeCode.SITEMAP_INCOMPLETE, message)

    async def _fetch_all(self, addresses: list[str]) -> list[_Fetched]:
        new = [url for url in dict.fromkeys(addresses) if url not in self._seen][:MAX_SITEMAPS]
        self._seen.update(new)
        return list(await asyncio.gather(*map(self._fetch, new)))

    async def _fetch(self, url: str) -> _Fetched:
        try:
            async with self._at_once:
                return await self._read(url)
        except Exception:
            logger.exception("a sitemap could not be read", extra={"url": url})
            return _Fetched(url, None, OUR_FAULT.message, outage=True)

    async def _read(self, url: str) -> _Fetched:
        if self._budget.spent > self._budget.limit:
            return _Fetched(url, None, f"The site's sitemaps are larger than {self._budget.limit >> 20} MB.")
        visit = await follow(self._run.fetcher, url, SITEMAP, stop_before=self._run.own.is_off_limits)
        answer = visit.answer
        if error := page_error(visit.trace):
            outage = answer.failure not in _NOWHERE if answer.failure else answer.is_transient
            return _Fetched(url, None, error.message, outage)
        self._seen.add(answer.url)
        sitemap = await asyncio.to_thread(parse_sitemap, answer.url, answer.body, self._budget)
        if sitemap and self._run.own.holds(url) and urls.path_of(url) == urls.path_of(answer.url):
            self._run.own.adopt(answer.url)  # the site has moved
        return _Fetched(answer.url, sitemap, "It is not a sitemap.")

    def _drop_other_sites(self) -> None:
        own, pages = self._run.own, self._plan.pages
        # A sitemap that lists only another domain's pages is that site's, kept elsewhere.
        if any(map(own.is_kin, pages)):
            strangers = [url for url in pages if not own.is_kin(url)]
            for url in strangers:
                del pages[url]
            if strangers:
                message = f"Left out, being on other sites: {len(strangers):,}, such as {strangers[0]}"
                self._run.notices.add(NoticeCode.OTHER_SITES, message)
        for url in pages:
            own.adopt(url)
