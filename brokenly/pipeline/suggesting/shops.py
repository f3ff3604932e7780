"""Asks the shop of a dead link what it sells now: by its own search, or else by its sitemap."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import ExitStack

from brokenly.model.suggestions import Candidate, Origin
from brokenly.model.verdict import Status
from brokenly.net.http.body import Reading
from brokenly.net.http.fetch import Fetcher
from brokenly.net.http.follow import Followed, follow
from brokenly.net.http.readings import LANDING
from brokenly.net.http.site_readings import ROBOTS, SITEMAP
from brokenly.pipeline.suggesting.catalogue import Catalogue, catalogue_of
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.crawling.robots import Robots
from brokenly.rules.crawling.sitemap import parse_sitemap
from brokenly.rules.suggestions.choosing import Problem
from brokenly.rules.suggestions.known_links import product_key
from brokenly.rules.suggestions.ranking import ranked
from brokenly.rules.suggestions.shop_search import ShopSearch, queries_for, searches_to_try
from brokenly.rules.suggestions.wanted import name_in_address
from brokenly.rules.urls import urls
from brokenly.rules.urls.carts import fills_cart
from brokenly.rules.urls.page_kinds import is_category, is_product, shop_of
from brokenly.rules.verdicts.judge import judge
from brokenly.rules.verdicts.product_name import product_name

MOST_REQUESTS = 100  # to one shop in one job
_MOST_SITEMAPS, _MOST_PAGES_READ = 5, 2
_LONGEST_DELAY = 10
_WORTH_READING = 0.6
_REFUSALS = (401, 403, 429)
_SEARCH = Reading(limit=2 * 1024 * 1024)


class Shop:
    """Its problems take turns, and it is left alone once it refuses or fails."""

    def __init__(self, origin: str, fetcher: Fetcher, classifier: Classifier, indexes: ExitStack) -> None:
        self._origin, self._fetcher, self._classifier, self._indexes = origin, fetcher, classifier, indexes
        self._robots: Robots | None = None
        self._lacks: set[ShopSearch] = set()
        self._answers: dict[str, list[Candidate]] = {}
        self._listed: Catalogue | None = None
        self._requests_left = MOST_REQUESTS

    async def offers(self, problem: Problem, suffice: Callable[[list[Candidate]], bool]) -> list[Candidate]:
        if self._requests_left and not self._robots:
            await self._read_robots()
        for search in searches_to_try(problem.link.page):
            found: list[Candidate] = []
            for words in queries_for(problem.wanted.name):
                found += await self._search(search, search.address(problem.link.page, words))
                if suffice(found):
                    break
            if search not in self._lacks:
                return found
        return await self._by_sitemap(problem)

    @property
    def is_left_alone(self) -> bool:
        return not self._requests_left

    async def _read_robots(self) -> None:
        visit = await self._get(f"{self._origin}/robots.txt", ROBOTS)
        if visit and self._requests_left:
            answer = visit.answer
            self._robots = Robots.parse(answer.url, answer.body) if answer.ok else Robots.open()
            if self._robots.crawl_delay > _LONGEST_DELAY:
                self._requests_left = 0
            elif self._robots.crawl_delay:
                self._fetcher.pacer.pace_site(self._origin, self._robots.crawl_delay)

    async def _search(self, search: ShopSearch, url: str) -> list[Candidate]:
        if url not in self._answers and search not in self._lacks:
            visit = await self._get(url, _SEARCH)
            found = search.read(visit.answer.url, visit.answer.body) if visit and visit.answer.ok else None
            if found is not None:
                self._answers[url] = found
            elif not self._answers:
                self._lacks.add(search)
        return self._answers.get(url, [])

    async def _by_sitemap(self, problem: Problem) -> list[Candidate]:
        """An address only hints at a product, so the likeliest pages are read."""
        if not self._requests_left:
            return []
        if not self._listed:
            index = catalogue_of(_named(await self._listed_pages()))
            self._listed = await asyncio.to_thread(self._indexes.enter_context, index)
        old = product_key(problem.link.page)
        others = [one for one in self._listed.shortlist(problem.wanted) if product_key(one.page) != old]
        likeliest = ranked(problem.wanted, others, self._listed.rarity)[:_MOST_PAGES_READ]
        read = [await self._on_sale(one.candidate.page) for one in likeliest if one.score > _WORTH_READING]
        return list(filter(None, read))

    async def _listed_pages(self) -> list[str]:
        waiting = list((self._robots and self._robots.sitemaps) or [f"{self._origin}/sitemap.xml"])
        pages: list[str] = []
        for _ in range(_MOST_SITEMAPS):
            waiting.sort(key=lambda url: "product" not in urls.after_origin(url).lower())
            visit = await self._get(waiting.pop(0), SITEMAP) if waiting else None
            answer = visit.answer if visit and visit.answer.ok else None
            if answer and (sitemap := await asyncio.to_thread(parse_sitemap, answer.url, answer.body)):
                pages += sitemap.pages
                waiting += sitemap.children
        return pages

    async def _on_sale(self, page: str) -> Candidate | None:
        visit = await self._get(page, LANDING)
        if not visit or visit.stopped or not (landing := visit.trace.landing):
            return None
        verdict, codes = judge(visit.trace, self._classifier), landing.identity
        if verdict.status is not Status.HEALTHY or not (landing.shows_product or is_product(page)):
            return None
        name = product_name(visit.trace, verdict)
        return Candidate(Origin.SHOP, name, visit.trace.last.url, "", codes.brand, codes.gtin, codes.mpn)

    async def _get(self, url: str, reading: Reading) -> Followed | None:
        if not self._requests_left or not (address := urls.requestable(url)) or self._is_barred(address):
            return None
        self._requests_left -= 1
        visit = await follow(self._fetcher, address, reading, stop_before=self._is_barred, attempts=1)
        answer = visit.answer
        walled = answer.landing and answer.landing.wall
        if answer.failure or answer.is_transient or walled or answer.status in _REFUSALS:
            self._requests_left = 0
        return visit

    def _is_barred(self, url: str) -> bool:
        forbidden = self._robots and not self._robots.allows(url)
        elsewhere = shop_of(url) != shop_of(self._origin)
        return bool(forbidden or elsewhere or self._classifier.classify(url) or fills_cart(url))


def _named(pages: list[str]) -> Iterator[Candidate]:
    for page in pages:
        if not is_category(page) and (name := name_in_address(page)):
            yield Candidate(Origin.SHOP, name, page)
