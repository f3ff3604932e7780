"""The publisher's own hosts, and what their robots.txt forbids, as far as either is known yet."""

from functools import lru_cache

from brokenly.rules.crawling.robots import Robots
from brokenly.rules.urls import urls


@lru_cache(maxsize=urls.RECENT_URLS)
def authority_of(url: str) -> str:
    """The host and port, with or without www."""
    return urls.origin_of(url).partition("//")[2].lower().removeprefix("www.")


class OwnHosts:
    def __init__(self) -> None:
        self._authorities: set[str] = set()
        self._domains: set[str] = set()
        self.robots: dict[str, Robots | None] = {}  # by origin

    def add(self, url: str) -> None:
        self._authorities.add(authority_of(url))
        self._domains.add(urls.registered_domain(urls.host_of(url)))

    def holds(self, url: str) -> bool:
        return authority_of(url) in self._authorities

    def is_kin(self, url: str) -> bool:
        """On the site's registered domain, if not on one of its hosts."""
        return urls.registered_domain(urls.host_of(url)) in self._domains

    def forbids(self, url: str) -> bool:
        rules = self.robots.get(urls.origin_of(url))
        return bool(rules and not rules.allows(url))
