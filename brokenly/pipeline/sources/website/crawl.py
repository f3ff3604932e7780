"""Crawls the planned pages, and those that they lead to, several at once."""

import asyncio
from collections import Counter
from collections.abc import Iterable

from brokenly.model.errors import ScanFailed
from brokenly.model.findings import CrawledPage
from brokenly.model.jobs import FoundBy, FoundPage, JobKind
from brokenly.model.notices import NoticeCode
from brokenly.net.http.pacing import paced_name
from brokenly.pipeline.concurrency.batches import Batches
from brokenly.pipeline.run import Run
from brokenly.pipeline.sources.website.expand import MAX_PAGES, CrawlPlan, expand
from brokenly.pipeline.sources.website.missing_pages import MissingPage, probe_missing
from brokenly.pipeline.sources.website.origin import resolve_origin
from brokenly.pipeline.sources.website.page_reader import PageReader
from brokenly.pipeline.sources.website.picking import Picker
from brokenly.pipeline.traffic import refresh_if_stale
from brokenly.rules.affiliate.cloaks import may_act
from brokenly.rules.affiliate.link_kind import ORDINARY_PAGE_FOR
from brokenly.rules.crawling.page_errors import SOFT_404
from brokenly.rules.crawling.paths import PathFilter
from brokenly.rules.crawling.traps import TrapBudget, is_trap
from brokenly.store.queries import tasks
from brokenly.store.scanning import pages


async def crawl(run: Run) -> None:
    start, robots = await resolve_origin(run)
    async with asyncio.TaskGroup() as group:
        planned = group.create_task(expand(run, start, robots))
        probed = group.create_task(probe_missing(run, start))
        if run.job.kind is JobKind.SCAN:
            group.create_task(refresh_if_stale(run))
    await _Crawl(run, planned.result()).all(probed.result())


class _Crawl:
    def __init__(self, run: Run, plan: CrawlPlan) -> None:
        self._run, self._plan = run, plan
        self._limit = run.options.max_pages or MAX_PAGES
        self._paths = PathFilter(run.options.include, run.options.exclude)
        self._traps = TrapBudget()
        self._queue: asyncio.Queue[FoundPage] = asyncio.Queue()
        self._seen: set[str] = set()
        self._done: dict[str, tuple[str, bool]] = {}
        self._tally: Counter[str] = Counter()

    async def all(self, missing: MissingPage | None) -> None:
        run, plan = self._run, self._plan
        known = await run.store(pages.known_pages, run.claim.db, run.site.id)
        self._done = await run.store(pages.crawled_by, run.claim)
        self._tally["asked"] = sum(requested for _, requested in self._done.values())
        listed = [url for url, page in plan.pages.items() if page.source_type is FoundBy.SITEMAP]
        picker = Picker(
            run, listed if plan.whole and plan.from_sitemap else [*listed, *known], plan.follow_links
        )
        self._enqueue(await self._in_order(list(plan.pages.values())))
        if plan.revisit_known:
            self._enqueue(FoundPage(url, FoundBy.SITEMAP) for url in known if run.own.holds(url))

        async def save(batch: list[CrawledPage]) -> None:
            expected = min(len(self._seen), self._limit + self._tally["skipped"])
            await run.store(pages.save_pages, run.claim, batch, picker.fingerprint, expected)
            run.links_stored.set()

        reader = PageReader(run, plan, picker, known, missing)
        async with Batches(save).running() as batches, asyncio.TaskGroup() as group:
            workers = [group.create_task(self._work(reader, batches)) for _ in range(run.options.concurrency)]
            await self._queue.join()
            for worker in workers:
                worker.cancel()
        await self._close()

    async def _in_order(self, found: list[FoundPage]) -> list[FoundPage]:
        run = self._run
        if run.options.warm_cache:
            views = await run.store(
                pages.views_by_url, run.claim.db, run.site.id, [page.url for page in found]
            )
            found.sort(key=lambda page: (page.url != self._plan.home, -views[page.url]))
        return found

    def _enqueue(self, found: Iterable[FoundPage]) -> None:
        for page in found:
            if page.url in self._seen:
                continue
            # With no sitemap, the way to the included paths starts outside them.
            entrance = page.source_type is FoundBy.LINK and page.source_url is None
            if not entrance and (not self._paths.allows(page.url) or may_act(page.url)):
                continue
            if len(self._seen) >= MAX_PAGES:
                self._tally["over_limit"] += 1
                return
            self._seen.add(page.url)
            self._run.fetcher.pacer.expect(paced_name(page.url))
            self._queue.put_nowait(page)

    async def _work(self, reader: PageReader, batches: Batches[CrawledPage]) -> None:
        while True:
            found = await self._queue.get()
            if found.url in self._done:
                await self._follow_stored(self._done[found.url][0])
            elif page := await self._visit(reader, found):
                await batches.add(page)
                if page.content:
                    self._seen.add(page.content.url)
                    self._follow(page.content.url, page.content.internal_links or [])
                elif page.kept:
                    await self._follow_stored(page.kept)
            self._queue.task_done()

    async def _visit(self, reader: PageReader, found: FoundPage) -> CrawledPage | None:
        refusal = await reader.refusal(found) if self._tally["asked"] < self._limit else None
        if refusal:
            self._tally["skipped"] += 1
            return refusal
        if self._tally["asked"] >= self._limit:
            self._tally["over_limit"] += 1
            return None
        self._tally["asked"] += 1
        return await reader.read(found)

    async def _follow_stored(self, url: str) -> None:
        if self._plan.follow_links:
            run = self._run
            self._follow(url, await run.store(pages.internal_links, run.claim.db, run.site.id, url))

    def _follow(self, source: str, links: list[str]) -> None:
        for url in links:
            if url in self._seen:
                continue
            if is_trap(url) or not self._traps.admits(url):
                if not self._tally["trapped"]:
                    message = f"Addresses that seem to go on for ever were not followed, such as {url[:200]}"
                    self._run.notices.add(NoticeCode.SPIDER_TRAP, message)
                self._tally["trapped"] += 1
            else:
                self._enqueue([FoundPage(url, FoundBy.LINK, source)])

    async def _close(self) -> None:
        run, plan = self._run, self._plan
        if left := self._tally["over_limit"]:
            message = f"The crawl stopped at its limit of {self._limit:,} pages, with {left:,} more found."
            run.notices.add(NoticeCode.MAX_PAGES, message)
        tally = await run.store(tasks.error_tally, run.claim.db, run.job.id)
        answered = any(kind.code in (None, SOFT_404.code) for kind in tally)
        if not answered and run.job.kind is JobKind.SCAN:
            if not tally:
                raise ScanFailed("No page is left to crawl. Check the paths that are included and excluded.")
            raise ScanFailed(f"No page could be read. {tally[0].example}: {tally[0].message}")
        for kind in tally:
            if kind.code:
                more = f" and {kind.pages - 1:,} more" if kind.pages > 1 else ""
                run.notices.add(
                    NoticeCode(f"pages_{kind.status}"), f"Not read: {kind.example}{more}. {kind.message}"
                )
        # Paths left out of one scan are still the site's; those left out in its settings are not.
        usual, chosen = run.site.scan_options, run.options
        whole = plan.whole and not left and (chosen.include, chosen.exclude) == (usual.include, usual.exclude)
        await run.store(pages.close_crawl, run.claim, whole, plan.from_sitemap, ORDINARY_PAGE_FOR)
