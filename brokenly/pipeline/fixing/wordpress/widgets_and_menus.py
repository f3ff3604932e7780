"""A classic theme's widgets and menus, which only an administrator may read."""

from collections.abc import AsyncIterator
from typing import Any

from brokenly.net.services.wordpress import Index, Rest, RestError
from brokenly.pipeline.fixing.editor import Editable, NotEditable
from brokenly.pipeline.fixing.wordpress.shelf import Item, key_of, raw
from brokenly.rules.edits.values import Syntax

_WIDGET_FIELDS = {"content": Syntax.HTML, "text": Syntax.HTML, "link_url": Syntax.ADDRESS}


class Widgets:
    name = "widget"

    def __init__(self, rest: Rest, index: Index, is_filtered: bool) -> None:
        self._rest, self._is_filtered = rest, is_filtered
        self._edit_url = f"{index.installed_at}/wp-admin/widgets.php"

    async def documents(self) -> AsyncIterator[Editable]:
        async for item in _if_allowed(self._rest, "/wp/v2/widgets", _fields="id,id_base,sidebar,instance"):
            if document := self._document(item):
                yield document

    async def read(self, key: str) -> Editable:
        return self._known(await self._rest.get(f"/wp/v2/widgets/{key}", context="edit"))

    async def write(self, document: Editable, text: str) -> str:
        # A setting that is left out is blanked.
        settings = document.details["settings"] | {document.details["field"]: text}
        route = f"/wp/v2/widgets/{key_of(document)}"
        await self._rest.post(route, {"instance": {"raw": settings}}, context="edit")
        return (await self.read(key_of(document))).text

    def _known(self, item: Item) -> Editable:
        if not (document := self._document(item)):
            raise NotEditable("WordPress did not give the widget's text.")
        return document

    def _document(self, item: Item) -> Editable | None:
        settings = (item.get("instance") or {}).get("raw") or {}
        if not (
            field := next((name for name in _WIDGET_FIELDS if isinstance(settings.get(name), str)), None)
        ):
            return None
        title = str(settings.get("title") or "")
        filtered = {"filtered": {"title": title}} if self._is_filtered else {}
        return Editable(
            handle=f"{self.name} {item['id']}",
            kind="widget",
            title=title or f"{item['id']} in {item.get('sidebar')}",
            text=settings[field],
            syntax=_WIDGET_FIELDS[field],
            edit_url=self._edit_url,
            is_shared=True,
            details={"settings": settings, "field": field, **filtered},
        )


class MenuItems:
    name = "menu-item"

    def __init__(self, rest: Rest, index: Index, is_filtered: bool) -> None:
        self._rest, self._index, self._is_filtered = rest, index, is_filtered

    async def documents(self) -> AsyncIterator[Editable]:
        async for item in _if_allowed(self._rest, "/wp/v2/menu-items", _fields="id,type,title,url,menus"):
            if item.get("type") == "custom":
                yield self._document(item)

    async def read(self, key: str) -> Editable:
        return self._document(await self._rest.get(f"/wp/v2/menu-items/{key}", context="edit"))

    async def write(self, document: Editable, text: str) -> str:
        return str((await self._rest.post(f"/wp/v2/menu-items/{key_of(document)}", {"url": text}))["url"])

    def _document(self, item: Item) -> Editable:
        title = raw(item, "title") or ""
        return Editable(
            handle=f"{self.name} {item['id']}",
            kind="menu item",
            title=title,
            text=item["url"],
            syntax=Syntax.ADDRESS,
            edit_url=f"{self._index.installed_at}/wp-admin/nav-menus.php?action=edit&menu={item.get('menus')}",
            is_shared=True,
            details={"filtered": {"label": title}} if self._is_filtered else {},
        )


async def _if_allowed(rest: Rest, route: str, **query: Any) -> AsyncIterator[Item]:
    try:
        async for item in rest.each(route, context="edit", **query):
            yield item
    except RestError as error:
        if not error.is_refusal:
            raise
