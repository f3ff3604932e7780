"""WordPress's REST interface. The password goes to one address, and follows no redirect."""

import secrets
from base64 import b64encode
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any
from urllib.parse import quote, urlencode

import orjson

from brokenly.model.errors import BrokenlyError, Conflict
from brokenly.model.fixing import Login
from brokenly.net.http.answer import Answer
from brokenly.net.http.body import Reading
from brokenly.net.http.fetch import ATTEMPTS, Fetcher
from brokenly.net.http.follow import follow
from brokenly.net.http.site_readings import SITE_PAGE
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.urls import urls
from brokenly.rules.urls.display import readable_host
from brokenly.rules.wordpress.addresses import trusted_root
from brokenly.rules.wordpress.pages import rest_root

_JSON = Reading(limit=128 * 1024 * 1024)  # a hundred long posts
_PER_PAGE = 100
_INDEX_FIELDS = "url,home,namespaces,authentication"


class RestError(BrokenlyError):
    def __init__(self, message: str, status: int | None = None, code: str = "") -> None:
        """`code` is WordPress's own, and empty if something else answered."""
        super().__init__(message)
        self.status, self.code = status, code

    @property
    def is_refusal(self) -> bool:
        """Whether it is sure that the request changed nothing."""
        return self.status is not None and 300 <= self.status < 500 and self.status != 408


@dataclass(frozen=True, slots=True, kw_only=True)
class Index:
    installed_at: str  # the folder of wp-admin
    home: str
    authorise_at: str | None  # None: application passwords are off


class Rest:
    def __init__(self, fetcher: Fetcher, root: str, login: Login | None = None) -> None:
        self._fetcher, self.root = fetcher, root
        self._headers = {"Accept": "application/json", "Cache-Control": "no-cache"}
        if login:
            pair = b64encode(f"{login.user}:{login.password}".encode(errors="replace")).decode()
            self._headers["Authorization"] = f"Basic {pair}"

    async def index(self) -> Index:
        found = await self.get("/", _fields=_INDEX_FIELDS)
        if not isinstance(found, dict) or not isinstance(found.get("namespaces"), list):
            raise RestError(f"{self.root} is not WordPress's REST API.")
        offered = (found.get("authentication") or {}).get("application-passwords", {})
        authorise_at = offered.get("endpoints", {}).get("authorization")

        def web(address: object) -> str:
            return address if isinstance(address, str) and urls.is_web(address) else urls.origin_of(self.root)

        return Index(
            installed_at=web(found.get("url")).rstrip("/"),
            home=web(found.get("home")).rstrip("/"),
            authorise_at=web(authorise_at) if authorise_at else None,
        )

    async def get(self, route: str, **query: Any) -> Any:
        return _content(await self._ask(route, query))

    async def each(self, route: str, **query: Any) -> AsyncIterator[dict[str, Any]]:
        """Every item of a collection. A page may be short or empty, where the user may not read it all."""
        for page in count(1):
            answer = await self._ask(route, {"per_page": _PER_PAGE, "page": page, **query})
            items = _content(answer)
            for item in items if isinstance(items, list) else ():
                yield item
            pages = answer.headers.get("x-wp-totalpages", "")
            if not pages.isdecimal() or page >= int(pages):
                return

    async def post(self, route: str, fields: Mapping[str, Any], **query: Any) -> Any:
        """Sent once: only the caller can tell whether a request with no answer took effect."""
        return _content(await self._ask(route, query, orjson.dumps(fields)))

    async def delete(self, route: str, **query: Any) -> Any:
        return await self.post(route, {}, _method="DELETE", **query)

    async def _ask(self, route: str, query: Mapping[str, Any], body: bytes | None = None) -> Answer:
        # Some caches keep REST answers, and a save made on an old text would undo someone's work.
        asked = urlencode({**query, "_": secrets.token_hex(6)})
        address = f"{self.root.rstrip('/')}{quote(route)}{'&' if '?' in self.root else '?'}{asked}"
        headers = self._headers | ({"Content-Type": "application/json"} if body else {})
        return await self._fetcher.fetch(address, _JSON, headers, body, attempts=1 if body else ATTEMPTS)


async def find_root(fetcher: Fetcher, site_url: str, typed_by_operator: bool) -> str:
    """Where a site's REST interface is, if a password may be sent there."""
    domain = urls.registered_domain(urls.host_of(site_url))

    def leaves(url: str) -> bool:
        return urls.registered_domain(urls.host_of(url)) != domain

    folder = urls.resolve(site_url, ".") or site_url
    for start in dict.fromkeys((site_url, folder, urls.origin_of(site_url) + "/")):
        page = (await follow(fetcher, start, SITE_PAGE, stop_before=leaves)).answer
        if page.failure:
            raise Conflict(f"{start} could not be reached ({page.failure.words}).")
        if root := rest_root(page.url, page.page or HtmlPage(b""), page.headers.get("link", "")):
            return trusted_root(root, site_url, typed_by_operator)
    # Some plug-ins hide the pointer and leave the interface.
    return trusted_root(f"{urls.origin_of(page.url)}/?rest_route=/", site_url, typed_by_operator)


def _content(answer: Answer) -> Any:
    host = readable_host(urls.host_of(answer.url))
    if answer.failure:
        raise RestError(f"{host} gave no answer ({answer.failure.words}).")
    try:
        content = orjson.loads(answer.body.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError:
        content = None
    if answer.ok and content is not None:
        return content
    if isinstance(content, dict) and content.get("code"):
        said = " ".join(str(content.get("message", content["code"])).split())[:300]
        raise RestError(f"WordPress answered: {said}", answer.status, str(content["code"]))
    if "location" in answer.headers:
        cause = "a redirect, which is never followed with the password"
    elif answer.ok:
        cause = "something other than WordPress's data"
    elif answer.status in (401, 403, 406):
        cause = f"HTTP {answer.status}, so a firewall or security plug-in may be in the way"
    else:
        cause = f"HTTP {answer.status}"
    raise RestError(f"{host} answered with {cause}.", answer.status)
