"""The publisher's own hosts, and what their robots.txt asks of us."""

import asyncio
import secrets
from dataclasses import dataclass

from brokenly.model.notices import NoticeCode, Notices
from brokenly.model.trace import MADE_UP_MARK
from brokenly.net.http.answer import Answer
from brokenly.net.http.fetch import ATTEMPTS, Fetcher
from brokenly.net.http.follow import Followed, follow
from brokenly.net.http.site_readings import MAX_ROBOTS_BYTES, ROBOTS, SITE_PAGE
from brokenly.pipeline.concurrency.once import Once
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.affiliate.cloaks import may_act
from brokenly.rules.crawling.own_hosts import OwnHosts, authority_of
from brokenly.rules.crawling.robots import Robots
from brokenly.rules.urls import urls

_NOTABLE_DELAY = 5


@dataclass(frozen=True, slots=True)
class RobotsFile:
    rules: Robots | None  # None: it could not be read, so nothing may be crawled now
    visit: Followed


class OwnSite:
    def __init__(self, url: str | None, fetcher: Fetcher, classifier: Classifier, notices: Notices) -> None:
        self._fetcher, self._classifier, self._notices = fetcher, classifier, notices
        self.hosts = hosts = OwnHosts()
        self.holds, self.is_kin, self.forbids = hosts.holds, hosts.is_kin, hosts.forbids
        self._robots: dict[str, RobotsFile] = {}
        self._loading: dict[str, asyncio.Lock] = {}
        self._delays: dict[str, float] = {}
        self._missing: Once[str, Followed | None] = Once()
        if url:
            self.adopt(url)

    def adopt(self, url: str) -> None:
        if not self.holds(url):
            self.hosts.add(url)
            self._fetcher.pacer.pace_site(url, self._delays.get(authority_of(url), 0))

    def is_off_limits(self, url: str) -> bool:
        """For a redirect from a file of the site: some send unknown addresses to an offer, or to sign in."""
        link = None if self.holds(url) else self._classifier.classify(url)
        return may_act(url) or bool(link and link.affiliate)

    async def robots_for(self, url: str) -> RobotsFile:
        origin = urls.origin_of(urls.requestable(url) or url)
        if origin not in self._robots:
            async with self._loading.setdefault(origin, asyncio.Lock()):
                if origin not in self._robots:
                    await self.read_robots(origin)
        return self._robots[origin]

    async def missing_page(self, url: str) -> Answer | None:
        """What the site serves as 200 for an address that does not exist."""
        if not (visit := await self.made_up_visit(url)) or visit.stopped:
            return None
        answer = visit.answer
        return answer if answer.ok and answer.page and answer.landing and not answer.landing.wall else None

    async def made_up_visit(self, url: str) -> Followed | None:
        """The site is asked once in a job, if its robots.txt allows."""
        return await self._missing.get("", lambda: self._ask_for_missing(urls.origin_of(url)))

    async def _ask_for_missing(self, origin: str) -> Followed | None:
        if self.forbids(url := f"{origin}/{MADE_UP_MARK}{secrets.token_hex(6)}/"):
            return None
        return await follow(
            self._fetcher,
            url,
            SITE_PAGE,
            stop_before=lambda to: may_act(to) or not self.holds(to),
            attempts=1,
        )

    async def read_robots(self, origin: str, attempts: int = ATTEMPTS) -> RobotsFile:
        url = f"{origin}/robots.txt"
        visit = await follow(self._fetcher, url, ROBOTS, stop_before=self.is_off_limits, attempts=attempts)
        answer, rules = visit.answer, None
        if answer.ok:
            rules = Robots.parse(answer.url, answer.body)
            if len(answer.body) > MAX_ROBOTS_BYTES:
                message = f"Only the first {MAX_ROBOTS_BYTES >> 20} MB of {url} were read."
                self._notices.add(NoticeCode.ROBOTS_TRUNCATED, message)
        elif not (answer.failure or answer.is_transient):
            rules = Robots.open()
        file = RobotsFile(rules, visit)
        self._keep(origin, file)
        if answer.ok and urls.path_of(answer.url) == "/robots.txt":
            self._keep(urls.origin_of(answer.url), file)
        return file

    def _keep(self, origin: str, file: RobotsFile) -> None:
        self._robots[origin] = file
        rules = self.hosts.robots[origin] = file.rules
        if not rules or not rules.crawl_delay:
            return
        self._delays[authority_of(origin)] = rules.crawl_delay
        self._fetcher.pacer.pace_site(origin, rules.crawl_delay)
        if rules.crawl_delay >= _NOTABLE_DELAY:
            self._notices.add(
                NoticeCode.CRAWL_DELAY,
                f"robots.txt asks for {rules.crawl_delay:g} seconds between requests, which slows scans. "
                "A “User-agent: Brokenly” group with a shorter Crawl-delay would speed them up. It replaces "
                "the “*” group, so repeat that group's Disallow lines in it.",
            )
