"""Fetches one of the site's pages, and reads its links."""

import asyncio
import logging
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from brokenly.model.findings import CrawledPage, KnownPage, PageContent
from brokenly.model.jobs import FoundBy, FoundPage, PageOutcome, TaskStatus
from brokenly.model.notices import NoticeCode
from brokenly.net.http.fetch import MAX_PAGE_BYTES, Answer
from brokenly.net.http.follow import Followed, follow
from brokenly.net.http.readings import SITE_PAGE
from brokenly.pipeline.run import Run
from brokenly.pipeline.sources.website.expand import CrawlPlan
from brokenly.pipeline.sources.website.missing_pages import MissingPage
from brokenly.pipeline.sources.website.picking import Picker
from brokenly.rules.affiliate.cloaks import could_be_page, may_act
from brokenly.rules.crawling import page_errors
from brokenly.rules.crawling.cdn import COLD, cache_status
from brokenly.rules.crawling.page_errors import PageError, page_error
from brokenly.rules.crawling.traps import crawl_form, is_file
from brokenly.rules.html.anchors import MAX_LINKS_PER_PAGE, read_anchors
from brokenly.rules.urls import urls

_CACHE_FILL_SECONDS = 0.5
# More threads than this only contend for the interpreter, and each holds a parsed page.
_parsers = ThreadPoolExecutor(2, "parser")
logger = logging.getLogger(__name__)


class PageReader:
    def __init__(
        self,
        run: Run,
        plan: CrawlPlan,
        picker: Picker,
        known: Mapping[str, KnownPage],
        missing: MissingPage | None,
    ) -> None:
        self._run, self._plan, self._picker = run, plan, picker
        self._known, self._missing = known, missing

    async def refusal(self, found: FoundPage) -> CrawledPage | None:
        """The page, skipped, if robots.txt does not let us ask for it."""
        rules = (await self._run.own.robots_for(found.url)).rules
        if rules and rules.allows(found.url):
            return None
        error = page_errors.DISALLOWED if rules else page_errors.NO_ROBOTS
        return CrawledPage(found, PageOutcome(TaskStatus.SKIPPED, None, *error), kept=found.url)

    async def read(self, found: FoundPage) -> CrawledPage:
        """A fault with one page fails only that page, whose known links stand."""
        try:
            return await self._read(found)
        except Exception:
            logger.exception("a page could not be read", extra={"url": found.url})
            outcome = PageOutcome(TaskStatus.FAILED, None, *page_errors.OUR_FAULT, response_time=0)
            return CrawledPage(found, outcome, kept=found.url)

    async def _read(self, found: FoundPage) -> CrawledPage:
        visit = await follow(
            self._run.fetcher,
            found.url,
            SITE_PAGE,
            stop_before=lambda url: self._leaves_site(found, url),
            headers_for=self._conditions,
        )
        answer, error = visit.answer, page_error(visit.trace)
        if found.url == self._plan.home and not visit.stopped and answer.ok:
            self._run.own.adopt(answer.url)
        left_site = visit.stopped and not self._run.own.holds(visit.trace.last.url)
        content = None
        if not visit.stopped and answer.status != 304 and answer.body and not visit.trace.failure:
            content, error = await self._content(found, visit, error)
        outcome = _outcome(visit, error)
        if left_site and found.source_type is FoundBy.SITEMAP:
            outcome.error_code, outcome.error = page_errors.LEFT_SITE
        if self._run.options.warm_cache and not error and outcome.cache_status in COLD:
            await self._ask_again(answer.url, outcome)

        vanished = answer.status in (404, 410) or outcome.error_code == page_errors.SOFT_404.code
        moved = found.url if answer.url != found.url and (not error or vanished) else None
        if content:
            return CrawledPage(found, outcome, content, gone=moved)
        if vanished or left_site:
            return CrawledPage(found, outcome, gone=found.url)
        return CrawledPage(found, outcome, kept=answer.url if moved else found.url, gone=moved)

    def _leaves_site(self, found: FoundPage, url: str) -> bool:
        own = self._run.own
        if own.holds(url):
            return may_act(url) or own.forbids(url)
        # Only the homepage may take the crawl to another domain, and never through an affiliate link.
        return found.url != self._plan.home or self._run.classifier.classify(url) is not None

    def _conditions(self, url: str) -> dict[str, str]:
        known = self._known.get(url)
        # A conditional request may leave a CDN's cache cold.
        if not known or known.read_with != self._picker.fingerprint or self._run.options.warm_cache:
            return {}
        headers = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
        return {name: value for name, value in headers.items() if value and value.isascii()}

    async def _content(
        self, found: FoundPage, visit: Followed, error: PageError | None
    ) -> tuple[PageContent | None, PageError | None]:
        answer, read_errors = visit.answer, self._run.options.crawl_error_pages
        if error and not (read_errors and error.code in ("http_error", "soft_404")):
            return None, error
        loop = asyncio.get_running_loop()
        content, links, truncated = await loop.run_in_executor(_parsers, self._parse, answer, not error)
        if not error and self._missing and self._missing.resembles(found.url, visit, links):
            error = page_errors.LIKE_MISSING
            if not read_errors:
                return None, error
            content, links, truncated = await loop.run_in_executor(_parsers, self._parse, answer, False)
        if error:
            stands = answer.is_transient and answer.url in self._known  # an outage must not replace its links
            return None if stands else replace(content, etag=None, last_modified=None), error
        self._picker.note_page(answer.url)
        if truncated or not answer.complete:
            limits = f"{MAX_PAGE_BYTES >> 20} MB or {MAX_LINKS_PER_PAGE:,} links"
            message = f"{answer.url} was read only in part: it is cut off, or past {limits}."
            self._run.notices.add(NoticeCode.PAGE_TRUNCATED, message)
            content = replace(content, etag=None, last_modified=None)
        return content, None

    def _parse(self, answer: Answer, relative: bool) -> tuple[PageContent, list[str], bool]:
        headers = answer.headers
        links = read_anchors(
            answer.url, headers.get("content-type", ""), answer.body, self._picker.wants, relative
        )
        content = PageContent(
            answer.url,
            answer.landing.title if answer.landing else "",
            self._picker.found_links(links.anchors),
            self._internal(links.urls) if self._plan.follow_links else None,
            headers.get("etag"),
            headers.get("last-modified"),
        )
        return content, links.urls, links.truncated

    def _internal(self, links: list[str]) -> list[str]:
        own = (urls.requestable(url) for url in links if self._run.own.holds(url))
        pages = (crawl_form(url) for url in own if url)
        return [
            url for url in dict.fromkeys(pages) if could_be_page(url) and not (is_file(url) or may_act(url))
        ]

    async def _ask_again(self, url: str, outcome: PageOutcome) -> None:
        await asyncio.sleep(_CACHE_FILL_SECONDS)
        again = await self._run.fetcher.fetch(url, SITE_PAGE, attempts=1)
        if again.ok:
            outcome.second_cache_status = cache_status(again.headers)
            outcome.second_response_time = again.milliseconds


def _outcome(visit: Followed, error: PageError | None) -> PageOutcome:
    answer, hops = visit.answer, visit.trace.hops
    return PageOutcome(
        TaskStatus.FAILED if error else TaskStatus.COMPLETED,
        answer.status,
        error.code if error else None,
        error.message if error else None,
        sum(hop.milliseconds for hop in hops),
        len(answer.body),
        hops if len(hops) > 1 else (),
        visit.attempts,
        visit.retries,
        cache_status(answer.headers),
    )
