"""A website as a source: crawls the planned pages, and those that they lead to, several at once."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence

from brokenly.model.documents import Coverage, Document, KnownPage
from brokenly.model.jobs import Fate, FoundBy, FoundPage
from brokenly.model.notices import NoticeCode
from brokenly.net.http.pacing import paced_name
from brokenly.pipeline.run import Run
from brokenly.pipeline.sources.picking import fingerprint, picker_for
from brokenly.pipeline.sources.source import Deliver
from brokenly.pipeline.sources.website.expand import MAX_PAGES, CrawlPlan
from brokenly.pipeline.sources.website.missing_pages import probe_missing
from brokenly.pipeline.sources.website.origin import resolve_origin
from brokenly.pipeline.sources.website.page_reader import PageReader
from brokenly.pipeline.traffic import refresh_if_stale
from brokenly.rules.affiliate.cloaks import may_act
from brokenly.rules.affiliate.picking import page_key
from brokenly.rules.crawling.crawl_belief import are_many_unlisted
from brokenly.rules.crawling.paths import PathFilter
from brokenly.rules.crawling.read_belief import DOUBTS_LAST
from brokenly.rules.crawling.traps import TrapBudget, is_trap
from brokenly.rules.urls import urls
from brokenly.store.scanning import pages, placements


class Website:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._crawl: _Crawl | None = None

    @property
    def read_with(self) -> str:
        # Pages are stored without a crawl only by a resumed job, and no mark has them read afresh.
        return fingerprint(self._run.options, self._crawl.plan.follow_links) if self._crawl else ""

    @property
    def expected(self) -> int:
        return self._crawl.expected if self._crawl else 0

    async def read_all(self, deliver: Deliver) -> Coverage:
        run = self._run
        assert run.survey
        await refresh_if_stale(run)
        known = await run.store(pages.known_pages, run.claim)
        plan, missing = await run.survey
        listed = [url for url, page in plan.pages.items() if page.source_type is FoundBy.SITEMAP]
        picker = picker_for(run, listed if plan.whole and plan.from_sitemap else [*listed, *known], listed)
        self._crawl = _Crawl(run, plan, PageReader(run, plan, picker, known, missing), known)
        return await self._crawl.all(deliver)

    async def read_these(self, addresses: Sequence[str], deliver: Deliver) -> None:
        run = self._run
        if not self._crawl:
            start, _ = await resolve_origin(run)
            plan, known = (
                CrawlPlan(urls.origin_of(start) + "/"),
                await run.store(pages.known_pages, run.claim),
            )
            reader = PageReader(run, plan, picker_for(run, known), known, await probe_missing(run, start))
            self._crawl = _Crawl(run, plan, reader, known)
        await self._crawl.visit([FoundPage(url, FoundBy.LINK) for url in addresses], deliver)


class _Crawl:
    def __init__(self, run: Run, plan: CrawlPlan, reader: PageReader, known: Mapping[str, KnownPage]) -> None:
        self._run, self.plan, self._reader = run, plan, reader
        self._known = [url for url, page in known.items() if not page.is_new]
        self._limit = run.options.max_pages or MAX_PAGES
        self._paths = PathFilter(run.options.include, run.options.exclude)
        self._traps = TrapBudget()
        self._queue: asyncio.Queue[FoundPage] = asyncio.Queue()
        self._seen: set[str] = set()
        self._done: dict[str, pages.EarlierTask] = {}
        self._asked = self._skipped = self._over_limit = 0  # pages
        self._has_met_a_trap = False

    @property
    def expected(self) -> int:
        return min(len(self._seen), self._limit + self._skipped)

    async def all(self, deliver: Deliver) -> Coverage:
        run, plan = self._run, self.plan
        planned = await self._in_order(list(plan.pages.values()))
        await self.visit([*planned, *self._revisits(self._known if plan.revisit_known else [])], deliver)
        # Paths left out of one scan are still the site's; those left out in its settings are not.
        usual, chosen = run.site.scan_options, run.options
        usual_paths = (chosen.include, chosen.exclude) == (usual.include, usual.exclude)
        if not usual_paths:
            run.notices.add(NoticeCode.SOME_PATHS, "This scan was given paths other than the site's own.")
        whole = plan.whole and usual_paths and not self._over_limit

        since = run.site.unlisted_since
        lapsed = since is not None and run.claim.started_at - since >= DOUBTS_LAST
        unlisted = self._unlisted() if whole else set()
        kept = 0
        if are_many_unlisted(len(unlisted), len(self._known)) and not (lapsed or run.job.confirm_gone):
            kept = await self._look_for(unlisted, deliver)
        elif unlisted:
            await self._see_if_deleted(unlisted, deliver)
        if left := self._over_limit:
            message = f"The crawl stopped at its limit of {self._limit:,} pages, with {left:,} more found."
            run.notices.add(NoticeCode.MAX_PAGES, message)

        def fate_of(url: str) -> Fate:
            return Fate.VANISHED if url in unlisted and not lapsed else Fate.DROPPED

        return Coverage(
            fate_of_unseen=fate_of if whole and not left else None,
            by_links=plan.follow_links,
            used_sitemap=plan.from_sitemap,
            kept_unlisted=kept > 0,
        )

    async def visit(self, found: Iterable[FoundPage], deliver: Deliver) -> None:
        run = self._run
        if not self._seen:
            self._done = await run.store(pages.crawled_by, run.claim)
            self._asked = sum(task.requested for task in self._done.values())
        self._enqueue(found)
        async with asyncio.TaskGroup() as group:
            workers = [group.create_task(self._work(deliver)) for _ in range(run.options.concurrency)]
            await self._queue.join()
            for worker in workers:
                worker.cancel()

    def _revisits(self, known: Iterable[str]) -> list[FoundPage]:
        return [FoundPage(url, FoundBy.SITEMAP) for url in known if self._run.own.holds(url)]

    def _unlisted(self) -> set[str]:
        """Known pages that nothing led to, apart from those that are excluded or spelt another way."""
        unseen = [url for url in self._known if url not in self._seen and self._paths.allows(url)]
        spellings = {(page_key(url), urls.query_of(url)) for url in self._seen} if unseen else set()
        return {url for url in unseen if (page_key(url), urls.query_of(url)) not in spellings}

    async def _look_for(self, unlisted: set[str], deliver: Deliver) -> int:
        """Asks for them all the same, and says how many are still there."""
        done = [(url, task) for url, task in self._done.items() if url in unlisted]
        there = [url for url, task in done if task.ended_at == url and not task.failed]

        async def note(document: Document) -> None:
            if document.ended_at == document.found.url and not document.outcome.error_code:
                there.append(document.ended_at)
            await deliver(document)

        await self.visit(self._revisits(sorted(unlisted)), note)
        if there:
            self._run.notices.add(
                NoticeCode.PAGES_UNLISTED,
                f"Pages that the site no longer lists, but that are still there: {len(there):,}, such as "
                f"{min(there)}. Check the sitemap. They are dropped after {DOUBTS_LAST.days} days.",
            )
        return len(there)

    async def _see_if_deleted(self, unlisted: set[str], deliver: Deliver) -> None:
        """Deleting a post fixes its problems, and renaming it may. Hiding it from the sitemap does not."""

        async def if_gone(document: Document) -> None:
            has_moved = not document.fate and document.ended_at != document.found.url
            if has_moved or document.fate is Fate.VANISHED:
                await deliver(document)

        troubled = await self._run.store(placements.pages_with_problems, self._run.claim)
        await self.visit(self._revisits(sorted(unlisted & troubled)), if_gone)

    async def _in_order(self, found: list[FoundPage]) -> list[FoundPage]:
        run = self._run
        if run.options.warm_cache:
            views = await run.store(
                pages.views_by_url, run.claim.db, run.site.id, [page.url for page in found]
            )
            found.sort(key=lambda page: (page.url != self.plan.home, -views[page.url]))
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
                self._over_limit += 1
                return
            self._seen.add(page.url)
            self._run.fetcher.pacer.expect(paced_name(page.url))
            self._queue.put_nowait(page)

    async def _work(self, deliver: Deliver) -> None:
        while True:
            found = await self._queue.get()
            if found.url in self._done:
                await self._follow_stored(self._done[found.url].ended_at)
            elif document := await self._read(found):
                await deliver(document)
                if content := document.content:
                    self._seen.add(content.url)
                    self._follow(content.url, content.internal_links or [])
                elif document.fate is not Fate.VANISHED:
                    await self._follow_stored(found.url if document.fate else document.ended_at)
            self._queue.task_done()

    async def _read(self, found: FoundPage) -> Document | None:
        refusal = await self._reader.refusal(found) if self._asked < self._limit else None
        if refusal:
            self._skipped += 1
            return refusal
        if self._asked >= self._limit:
            self._over_limit += 1
            return None
        self._asked += 1
        return await self._reader.read(found)

    async def _follow_stored(self, url: str) -> None:
        if self.plan.follow_links:
            self._follow(url, await self._run.store(pages.internal_links, self._run.claim, url))

    def _follow(self, source: str, links: list[str]) -> None:
        for url in links:
            if url in self._seen:
                continue
            if is_trap(url) or not self._traps.admits(url):
                if not self._has_met_a_trap:
                    message = f"Addresses that seem to go on for ever were not followed, such as {url[:200]}"
                    self._run.notices.add(NoticeCode.SPIDER_TRAP, message)
                self._has_met_a_trap = True
            else:
                self._enqueue([FoundPage(url, FoundBy.LINK, source)])
