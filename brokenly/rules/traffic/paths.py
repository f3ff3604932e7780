"""One spelling for all the ways in which an export and a crawl name the same page."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import unquote

from brokenly.rules.crawling.traps import crawl_form
from brokenly.rules.tables.rows import HOST
from brokenly.rules.urls import urls
from brokenly.rules.urls.parameter_names import OTHER_PAGE_KEYS

_STARTS_WITH_HOST = re.compile(rf"(?://)?{HOST}/")
_LONGEST_COMPOSED = 1000  # composing a run of accents takes quadratic time
_INDEX_FILE = re.compile(r"/index\.(?:html?|php)$")


def page_path(url: str) -> str:
    """Unescaped, with no host, final slash, fragment or tracking parameters."""
    target = urls.after_origin(url) if urls.is_web(url) else url
    path, _, query = target.partition("#")[0].partition("?")
    path = "/" + _INDEX_FILE.sub("", path).strip("/")
    # A database drops NUL, which would make two paths one.
    path = unquote(path + _plain_query(query) if query else path).replace("\0", "%00")
    return unicodedata.normalize("NFC", path) if len(path) <= _LONGEST_COMPOSED else path


@lru_cache(maxsize=4096)
def _plain_query(query: str) -> str:
    kept = urls.query_of(crawl_form(f"https://site/?{query}"))
    return kept and "?" + "&".join(sorted(kept.split("&")))


@dataclass(slots=True)
class Tally:
    """An export's rows, summed by page."""

    own_hosts: frozenset[str]  # with no "www."
    paths: dict[str, tuple[int, int]] = field(default_factory=dict)  # views, and the rows that they sum
    rows: int = 0
    first: str = ""  # a row to quote if none matches

    def add(self, address: str, views: int, host: str = "") -> None:
        self.rows += 1
        if _STARTS_WITH_HOST.match(address):
            address = "https://" + address.removeprefix("//")
        if urls.is_web(address):
            host = urls.bare_host(address) or address
        elif host:
            host = urls.bare_host(host if urls.is_web(host) else f"https://{host}") or host
        if host and host not in self.own_hosts:
            return
        path = page_path(address)
        summed, rows = self.paths.get(path, (0, 0))
        self.paths[path] = summed + views, rows + 1


class PageIndex:
    """Finds the page that a path means. Of two addresses for one page, the first gets the views."""

    def __init__(self, page_urls: Iterable[str]) -> None:
        self._exact: dict[str, str] = {}
        self._any_case: dict[str, str] = {}
        for url in page_urls:
            path = page_path(url)
            self._exact.setdefault(path, url)
            self._any_case.setdefault(path.lower(), url)

    def url_at(self, path: str) -> str | None:
        found = self._exact.get(path) or self._any_case.get(path.lower())
        if found or "?" not in path:
            return found
        bare, _, query = path.partition("?")
        naming = "&".join(pair for pair in query.split("&") if pair.partition("=")[0] in OTHER_PAGE_KEYS)
        plainer = f"{bare}?{naming}" if naming else bare
        return self._exact.get(plainer) or self._any_case.get(plainer.lower())
