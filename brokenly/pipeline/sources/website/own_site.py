"""The publisher's own hosts, and what their robots.txt asks of us."""

import asyncio
from dataclasses import dataclass

from brokenly.model.notices import NoticeCode, Notices
from brokenly.net.http.fetch import ATTEMPTS, Fetcher
from brokenly.net.http.follow import Followed, follow
from brokenly.net.http.readings import MAX_ROBOTS_BYTES, ROBOTS
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.affiliate.cloaks import may_act
from brokenly.rules.crawling.robots import Robots
from brokenly.rules.urls import urls

_NOTABLE_DELAY = 5


@dataclass(frozen=True, slots=True)
class RobotsFile:
    rules: Robots | None  # None: it could not be read, so nothing may be crawled now
    visit: Followed


def authority_of(url: str) -> str:
    """The host and port, with or without www."""
    return urls.origin_of(url).partition("//")[2].lower().removeprefix("www.")


class OwnSite:
    def __init__(self, url: str | None, fetcher: Fetcher, classifier: Classifier, notices: Notices) -> None:
        self._fetcher, self._classifier, self._notices = fetcher, classifier, notices
        self._authorities: set[str] = set()
        self._domains: set[str] = set()
        self._robots: dict[str, RobotsFile] = {}
        self._loading: dict[str, asyncio.Lock] = {}
        self._delays: dict[str, float] = {}
        self.missing_title: str | None = None  # of the page that it serves as 200 for any unknown address
        if url:
            self.adopt(url)

    def adopt(self, url: str) -> None:
        if not self.holds(url):
            self._authorities.add(authority_of(url))
            self._domains.add(urls.registered_domain(urls.host_of(url)))
            self._fetcher.pacer.pace_site(url, self._delays.get(authority_of(url), 0))

    def holds(self, url: str) -> bool:
        return authority_of(url) in self._authorities

    def is_kin(self, url: str) -> bool:
        """On the site's registered domain, if not on one of its hosts."""
        return urls.registered_domain(urls.host_of(url)) in self._domains

    def forbids(self, url: str) -> bool:
        """By a robots.txt that has been read already."""
        file = self._robots.get(urls.origin_of(url))
        return bool(file and file.rules and not file.rules.allows(url))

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
        file = self._robots[origin] = RobotsFile(rules, visit)
        self._keep_delay(origin, rules)
        if answer.ok and urls.path_of(answer.url) == "/robots.txt":
            self._robots[urls.origin_of(answer.url)] = file
            self._keep_delay(answer.url, rules)
        return file

    def _keep_delay(self, url: str, rules: Robots | None) -> None:
        if not rules or not rules.crawl_delay:
            return
        self._delays[authority_of(url)] = rules.crawl_delay
        self._fetcher.pacer.pace_site(url, rules.crawl_delay)
        if rules.crawl_delay >= _NOTABLE_DELAY:
            self._notices.add(
                NoticeCode.CRAWL_DELAY,
                f"robots.txt asks for {rules.crawl_delay:g} seconds between requests, which slows scans. "
                "A “User-agent: Brokenly” group with a shorter Crawl-delay would speed them up. It replaces "
                "the “*” group, so repeat that group's Disallow lines in it.",
            )
