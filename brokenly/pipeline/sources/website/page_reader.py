"""Fetches one of the site's pages, and reads its links."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import replace

from brokenly.model.documents import Document, KnownPage, PageContent
from brokenly.model.jobs import Fate, FoundBy, FoundPage, PageOutcome, TaskStatus
from brokenly.model.notices import NoticeCode
from brokenly.net.http.answer import Answer
from brokenly.net.http.body import MAX_PAGE_BYTES
from brokenly.net.http.follow import Followed, follow
from brokenly.net.http.readers import off_the_loop
from brokenly.net.http.readings import post_in, post_reading
from brokenly.net.http.site_readings import SITE_PAGE
from brokenly.pipeline.run import Run
from brokenly.pipeline.sources.picking import fingerprint
from brokenly.pipeline.sources.website.expand import CrawlPlan
from brokenly.pipeline.sources.website.missing_pages import MissingPage
from brokenly.rules.affiliate.cloaks import may_act
from brokenly.rules.affiliate.picking import Picker
from brokenly.rules.affiliate.places import is_listing
from brokenly.rules.crawling import page_errors
from brokenly.rules.crawling.cdn import COLD, cache_status
from brokenly.rules.crawling.crawl_belief import is_blank
from brokenly.rules.crawling.outline import completed
from brokenly.rules.crawling.page_errors import PageError, is_missing, page_error
from brokenly.rules.crawling.read_belief import Doubt, continues
from brokenly.rules.crawling.redirects import fate_by_redirect, is_for_good, is_sign_in
from brokenly.rules.html.anchors import MAX_LINKS_PER_PAGE, PageLinks
from brokenly.rules.html.later_pages import page_number
from brokenly.rules.urls.page_kinds import same_page

_CACHE_FILL_SECONDS = 0.5
_MOST_PAGES_OF_A_POST = 50
_MOST_READERS_LINKS = 20  # of one page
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
        self._read_with = fingerprint(run.options, plan.follow_links)
        self._with_post = post_reading(picker, plan.follow_links)

    async def refusal(self, found: FoundPage) -> Document | None:
        """The page, skipped, if robots.txt does not let us ask for it."""
        rules = (await self._run.own.robots_for(found.url)).rules
        if rules and rules.allows(found.url):
            return None
        if not rules:
            return _failed(found, PageOutcome(TaskStatus.SKIPPED, None, *page_errors.NO_ROBOTS))
        outcome = PageOutcome(TaskStatus.SKIPPED, None, *page_errors.DISALLOWED)
        return Document(found=found, outcome=outcome, ended_at=found.url)

    async def read(self, found: FoundPage) -> Document:
        """A fault with one page fails only that page, whose known links stand."""
        try:
            return await self._read(found)
        except Exception:
            logger.exception("a page could not be read", extra={"url": found.url})
            return _failed(
                found, PageOutcome(TaskStatus.FAILED, None, *page_errors.OUR_FAULT, response_time=0)
            )

    async def _read(self, found: FoundPage) -> Document:
        # How these are to be read is known only once they have come.
        is_read_later = found.url == self._plan.home or self._run.options.crawl_error_pages
        visit = await follow(
            self._run.fetcher,
            found.url,
            SITE_PAGE if is_read_later else self._with_post,
            stop_before=lambda url: self._leaves_site(found, url),
            headers_for=self._conditions,
        )
        answer, error, last = visit.answer, page_error(visit.trace), visit.trace.last.url
        to_affiliate = visit.stopped and self._run.classifier.classify(last) is not None
        fate = fate_by_redirect(visit.trace, visit.stopped, to_affiliate)
        if found.url == self._plan.home and not visit.stopped and answer.ok and not fate:
            self._run.own.adopt(answer.url)
            # The reading process keeps its copy of a reading, so only a new one tells it of the new host.
            self._with_post = post_reading(self._picker, self._plan.follow_links)
        content, following, listed = None, None, found.source_type is FoundBy.SITEMAP
        if fate is Fate.DIVERTED and is_sign_in(found.url, last):
            error = page_errors.SIGN_IN if listed or found.url == self._plan.home else None
        elif not visit.stopped and answer.status != 304 and answer.size and not visit.trace.failure:
            content, following, error = await self._content(found, visit, error)
        if content and following and not error:
            content, error = await self._with_later_pages(content, following)
        outcome = _outcome(visit, error)
        left_site = visit.stopped and not self._run.own.holds(last)
        if left_site and listed and not error:
            outcome.error_code, outcome.error = page_errors.LEFT_SITE
        if self._run.options.warm_cache and not error and outcome.cache_status in COLD:
            await self._ask_again(answer.url, outcome)

        if error and error is not page_errors.SIGN_IN:
            fate = Fate.VANISHED if is_missing(error.code, answer.status) else Fate.FAILED
            cause = error.message
        elif fate is Fate.VANISHED:
            cause = page_errors.LEFT_SITE.message if left_site else page_errors.MERGED
        elif fate:
            cause = error.message if error else Doubt.DETOUR.value
        elif content or answer.status == 304:
            cause = ""
        else:
            fate, cause = Fate.DIVERTED, page_errors.NO_PAGE
        return Document(
            found=found, outcome=outcome, ended_at=answer.url, content=content, fate=fate, cause=cause
        )

    def _leaves_site(self, found: FoundPage, url: str) -> bool:
        own = self._run.own
        if own.holds(url):
            return may_act(url) or own.forbids(url)
        # Only the homepage may take the crawl to another domain, and never through an affiliate link.
        return found.url != self._plan.home or self._run.classifier.classify(url) is not None

    def _conditions(self, url: str) -> dict[str, str]:
        known = self._known.get(url)
        # A conditional request may leave a CDN's cache cold.
        if not known or known.read_with != self._read_with or self._run.options.warm_cache:
            return {}
        headers = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
        return {name: value for name, value in headers.items() if value and value.isascii()}

    async def _content(
        self, found: FoundPage, visit: Followed, error: PageError | None
    ) -> tuple[PageContent | None, str | None, PageError | None]:
        """What the page holds, the address of the post's next page, and what is wrong."""
        answer, read_errors = visit.answer, self._run.options.crawl_error_pages
        if error and not (read_errors and error.code in ("http_error", "soft_404")):
            return None, None, error
        content, links = await self._parse(answer, relative=not error)
        if not error and self._missing and self._missing.resembles(found.url, visit, links.urls):
            error = page_errors.BLANK_LIKE_MISSING if is_blank(content.outline) else page_errors.LIKE_MISSING
            if not read_errors:
                return None, None, error
            content, links = await self._parse(answer, relative=False)
        if error:
            return replace(content, etag=None, last_modified=None), None, error
        self._picker.note_page(answer.url)
        if links.truncated or not answer.complete:
            self._note_cut(answer.url)
            content = replace(content, etag=None, last_modified=None)
        return content, None if is_listing(answer.url) else links.next_page, None

    def _note_cut(self, url: str) -> None:
        limits = f"{MAX_PAGE_BYTES >> 20} MB, {MAX_LINKS_PER_PAGE:,} links or {_MOST_PAGES_OF_A_POST} pages"
        message = f"{url} was read only in part: it is cut off, or past {limits}."
        self._run.notices.add(NoticeCode.PAGE_TRUNCATED, message)

    async def _with_later_pages(
        self, post: PageContent, following: str | None
    ) -> tuple[PageContent, PageError | None]:
        """If one fails, so does the post, and the links known from it stand."""
        first = post.url

        def leaves_post(url: str) -> bool:
            return page_number(first, url) < 2

        for number in range(2, _MOST_PAGES_OF_A_POST + 1):
            if not following or not self._picker.may_read_with_post(following):
                return post, None
            # The first page can stay the same while a later one changes.
            post = replace(post, etag=None, last_modified=None)
            visit = await follow(self._run.fetcher, following, SITE_PAGE, stop_before=leaves_post)
            answer, error = visit.answer, page_error(visit.trace)
            if visit.stopped:
                # WordPress sends a page that a post no longer has back to the post.
                is_over = same_page(visit.trace.last.url, first) or is_for_good(visit.trace)
                return post if is_over else _unfinished(post), None
            if error and is_missing(error.code, answer.status):
                return post, None
            if error:
                return post, PageError(error.code, f"Its page {number} could not be read. {error.message}")
            page, links = await self._parse(answer, relative=True, part_of=(post.url, number))
            if links.truncated or not answer.complete:
                self._note_cut(answer.url)
            if not continues(post.outline, page.outline):
                post = _unfinished(post)
            post, following = _joined(post, page, number), links.next_page
        if following:
            self._note_cut(post.url)
        return post, None

    async def _parse(
        self, answer: Answer, relative: bool, part_of: tuple[str, int] | None = None
    ) -> tuple[PageContent, PageLinks]:
        post = answer.post or await off_the_loop(
            post_in, answer, self._picker, self._plan.follow_links, relative, part_of
        )
        # Picked here, where it is known which addresses have turned out to be pages.
        links, found_links = post.links, self._picker.found_links(post.links.anchors)
        content = PageContent(
            url=answer.url,
            outline=completed(post.outline, answer.landing.title if answer.landing else "", found_links),
            found_links=found_links,
            edit_url=post.edit_url,
            hidden_by=() if is_listing(answer.url) else tuple(links.hidden_by),
            readers_links=tuple(filter(self._picker.earns, links.by_readers))[:_MOST_READERS_LINKS],
            internal_links=post.internal_links,
            etag=answer.headers.get("etag"),
            last_modified=answer.headers.get("last-modified"),
        )
        return content, links

    async def _ask_again(self, url: str, outcome: PageOutcome) -> None:
        await asyncio.sleep(_CACHE_FILL_SECONDS)
        again = await self._run.fetcher.fetch(url, SITE_PAGE, attempts=1)
        if again.ok:
            outcome.second_cache_status = cache_status(again.headers)
            outcome.second_response_time = again.milliseconds


def _unfinished(post: PageContent) -> PageContent:
    """It is then doubted, like a page that was cut off, if it has lost links by that."""
    return replace(post, outline=replace(post.outline, closed=False))


def _joined(post: PageContent, page: PageContent, number: int) -> PageContent:
    """The post, with what its page of that number adds."""
    whole, part = post.outline, page.outline
    onward = dict.fromkeys([*(post.internal_links or ()), *(page.internal_links or ())])
    return replace(
        post,
        outline=replace(whole, links=whole.links | part.links, post_links=whole.post_links | part.post_links),
        found_links=list(dict.fromkeys([*post.found_links, *page.found_links])),
        hidden_by=tuple(sorted({*post.hidden_by, *page.hidden_by})),
        readers_links=tuple(dict.fromkeys(post.readers_links + page.readers_links))[:_MOST_READERS_LINKS],
        internal_links=post.internal_links
        and [url for url in onward if not 2 <= page_number(post.url, url) <= number],
    )


def _failed(found: FoundPage, outcome: PageOutcome) -> Document:
    return Document(
        found=found, outcome=outcome, ended_at=found.url, fate=Fate.FAILED, cause=outcome.error or ""
    )


def _outcome(visit: Followed, error: PageError | None) -> PageOutcome:
    answer, hops = visit.answer, visit.trace.hops
    return PageOutcome(
        TaskStatus.FAILED if error else TaskStatus.COMPLETED,
        answer.status,
        error.code if error else None,
        error.message if error else None,
        sum(hop.milliseconds for hop in hops),
        answer.size,
        hops if len(hops) > 1 else (),
        visit.attempts,
        visit.retries,
        cache_status(answer.headers),
    )
