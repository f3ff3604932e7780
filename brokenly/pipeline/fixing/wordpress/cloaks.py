"""The plug-ins that redirect one of the site's addresses to an affiliate link."""

from dataclasses import replace
from typing import Any, Protocol
from urllib.parse import unquote

from brokenly.net.services.wordpress import Index, Rest
from brokenly.pipeline.fixing.editor import Editable, NotEditable
from brokenly.pipeline.fixing.wordpress.shelf import Item, Shelf, key_of
from brokenly.rules.edits.spelling import link_key
from brokenly.rules.edits.values import Syntax
from brokenly.rules.urls import urls
from brokenly.rules.urls.parameters import with_plain_ampersands
from brokenly.rules.wordpress.pages import post_editor


class CloakShelf(Shelf, Protocol):
    async def find(self, url: str, seen_target: str | None = None) -> Editable | None: ...


class PrettyLinks:
    name = "pretty-links"
    _ROUTE = "/pretty-links/v1/links"

    def __init__(self, rest: Rest, index: Index) -> None:
        self._rest, self._index = rest, index

    async def find(self, url: str, seen_target: str | None = None) -> Editable | None:
        slug = _path(url).removeprefix(_path(self._index.home)).strip("/")
        async for item in self._rest.each(self._ROUTE, search=slug):
            if unquote(item.get("slug", "")).strip("/") == slug:
                edit_url = f"{self._index.installed_at}/wp-admin/admin.php?page=pretty-link"
                return _cloak(self.name, "Pretty Links", url, item["url"], edit_url, item)
        return None

    async def read(self, key: str) -> Editable:
        return await _found_again(self, key)

    async def write(self, document: Editable, text: str) -> str:
        await self._rest.post(f"{self._ROUTE}/{document.details['id']}", {"url": text})
        return (await self.read(key_of(document))).text


class ThirstyAffiliates:
    name = "thirstylink"
    _ROUTE = "/wp/v2/thirstylink"
    _TARGET = "_ta_destination_url"

    def __init__(self, rest: Rest, index: Index) -> None:
        self._rest, self._index = rest, index

    async def find(self, url: str, seen_target: str | None = None) -> Editable | None:
        async for item in self._rest.each(self._ROUTE, slug=_path(url).rpartition("/")[2]):
            # Another plug-in's cloak, or a post, may end in the same slug.
            leads_alike = link_key(with_plain_ampersands(item.get(self._TARGET) or "")) == link_key(
                seen_target or url
            )
            if self._TARGET in item and (leads_alike or _path(item.get("link", "")) == _path(url)):
                return self._document(url, item)
        return None

    async def read(self, key: str) -> Editable:
        post_id, _, url = key.partition(" ")
        return self._document(url, await self._rest.get(f"{self._ROUTE}/{post_id}"))

    def _document(self, url: str, item: Item) -> Editable:
        edit_url = post_editor(self._index.installed_at, item["id"])
        cloak = _cloak(self.name, "ThirstyAffiliates", url, item.get(self._TARGET) or "", edit_url, item)
        return replace(cloak, handle=f"{self.name} {item['id']} {url}")

    async def write(self, document: Editable, text: str) -> str:
        await self._rest.post(f"{self._ROUTE}/{document.details['id']}", {self._TARGET: text})
        return (await self.read(key_of(document))).text


class Redirection:
    name = "redirection"
    _ROUTE = "/redirection/v1/redirect"

    def __init__(self, rest: Rest, index: Index) -> None:
        self._rest, self._index = rest, index

    async def find(self, url: str, seen_target: str | None = None) -> Editable | None:
        query: dict[str, Any] = {"filterBy[url]": _path(url), "per_page": 200}
        listed = (await self._rest.get(self._ROUTE, **query)).get("items", ())
        # Two rules for one address, or one with conditions, leave it unclear which a visitor meets.
        rules = [item for item in listed if item.get("enabled", True) and self._is_for(item, url)]
        if len(rules) != 1 or rules[0].get("match_type", "url") != "url":
            return None
        if not isinstance(target := (rules[0].get("action_data") or {}).get("url"), str):
            return None
        edit_url = f"{self._index.installed_at}/wp-admin/tools.php?page=redirection.php"
        return _cloak(self.name, "Redirection", url, target, edit_url, rules[0])

    async def read(self, key: str) -> Editable:
        return await _found_again(self, key)

    async def write(self, document: Editable, text: str) -> str:
        item = document.details  # it takes nothing less than the whole
        changed = {**item, "action_data": item["action_data"] | {"url": text}}
        await self._rest.post(f"{self._ROUTE}/{item['id']}", changed)
        return (await self.read(key_of(document))).text

    @staticmethod
    def _is_for(item: Item, url: str) -> bool:
        path, _, query = item.get("url", "").partition("?")
        is_same_path = unquote(path).rstrip("/") == _path(url)
        return is_same_path and query in ("", urls.query_of(url)) and not item.get("regex")


def _path(url: str) -> str:
    return unquote(urls.path_of(url)).rstrip("/")


async def _found_again(shelf: CloakShelf, url: str) -> Editable:
    if not (document := await shelf.find(url)):
        raise NotEditable("The cloak no longer exists.")
    return document


def _cloak(shelf: str, plugin: str, url: str, target: str, edit_url: str, item: Item) -> Editable:
    return Editable(
        handle=f"{shelf} {url}",
        kind=f"{plugin} cloak",
        title=urls.path_of(url),
        text=target,
        syntax=Syntax.ADDRESS,
        url=url,
        cloak_id=f"{shelf} {item['id']}",
        edit_url=edit_url,
        details=item,
    )
