"""Whatever WordPress keeps as a post: pages, custom types, reusable blocks, block menus and templates."""

import re
from collections.abc import AsyncIterator
from dataclasses import replace
from urllib.parse import quote

from brokenly.net.services.wordpress import Index, Rest, RestError
from brokenly.pipeline.fixing.editor import Editable, NotEditable, ReplyLost
from brokenly.pipeline.fixing.wordpress.shelf import Item, key_of, raw
from brokenly.pipeline.fixing.wordpress.sign_in import may_skip_filter
from brokenly.rules.urls import urls
from brokenly.rules.wordpress.builders import builder_of, keeper_in
from brokenly.rules.wordpress.pages import post_editor

_SHARED = {
    "wp_block": "reusable block",
    "wp_navigation": "menu",
    "wp_template_part": "template part",
    "wp_template": "template",
}
_TEMPLATES = ("wp_template", "wp_template_part")
# Their content is no part of a page, or only a copy of what a plug-in keeps.
_OTHER_TYPES = re.compile(r"attachment|nav_menu_item|wp_global_styles|wp_font_\w+|thirstylink|wprm_\w+")
_LISTED = "id,type,link,status,password,source,title.raw,content.raw"
_READ = f"{_LISTED},modified_gmt,excerpt.raw,content.rendered,meta,_links"
_REUSED = re.compile(r'<!-- wp:block \{[^>]{0,200}?"ref":(\d+)')


class Posts:
    name = "post"

    def __init__(self, rest: Rest, index: Index) -> None:
        self._rest, self._index = rest, index

    async def documents(self) -> AsyncIterator[Editable]:
        for name, kind in (await self._rest.get("/wp/v2/types")).items():
            if _OTHER_TYPES.fullmatch(name) or not kind.get("rest_base"):
                continue
            route = f"/{kind.get('rest_namespace') or 'wp/v2'}/{kind['rest_base']}"
            order = {} if name in _TEMPLATES else {"status": "any", "orderby": "id", "order": "asc"}
            try:
                async for item in self._rest.each(route, context="edit", _fields=_LISTED, **order):
                    if raw(item, "content") is not None:
                        yield self._document(f"{route}/{item['id']}", item)
            except RestError as error:
                is_not_ours = error.code and error.is_refusal
                if error.status is None or (name in ("post", "page") and not is_not_ours):
                    raise

    async def read(self, key: str) -> Editable:
        autosaves = await self._autosaves(key)  # first, so that the text is as fresh as can be
        item = await self._rest.get(key, context="edit", _fields=_READ)
        if (text := raw(item, "content")) is None:
            raise NotEditable("WordPress did not give its text.")
        obstacle = None
        if builder := builder_of(item["id"], item.get("meta"), item["content"].get("rendered") or ""):
            obstacle = f"It is built with {builder}, which keeps its links where Brokenly cannot edit them."
        elif item.get("status") == "trash":
            obstacle = "It is in the trash."
        elif any(_is_unsaved_work(autosave, item) for autosave in autosaves):
            obstacle = (
                "It has a newer autosave, and a save would lose that work. "
                "Open it in WordPress, save it, and try again."
            )
        beside = {name: raw(item, name) or "" for name in ("title", "excerpt")}
        return replace(
            self._document(key, item),
            obstacle=obstacle,
            elsewhere=_kept_by(builder or keeper_in(text)),
            details={} if may_skip_filter(item) else {"filtered": beside},
        )

    async def write(self, document: Editable, text: str) -> str:
        item = await self._rest.post(key_of(document), {"content": text}, _fields="id,content.raw")
        if (saved := raw(item, "content")) is None:
            raise ReplyLost("WordPress's answer did not hold the text.")
        return saved

    async def _autosaves(self, key: str) -> list[Item]:
        if "//" in key:  # a template has none
            return []
        try:
            fields = "modified_gmt,content.raw"
            return list(await self._rest.get(f"{key}/autosaves", context="edit", _fields=fields))
        except RestError as error:
            if error.code == "rest_no_route":
                return []
            raise

    def _document(self, key: str, item: Item) -> Editable:
        kind, text, status = item.get("type", "post"), raw(item, "content") or "", item.get("status")
        admin = self._index.installed_at
        if kind in (*_TEMPLATES, "wp_navigation"):
            which = f"postType={kind}&postId={quote(str(item['id']), safe='')}"
            edit_url = f"{admin}/wp-admin/site-editor.php?{which}&canvas=edit"
        else:
            edit_url = post_editor(admin, item["id"])
        is_public = kind not in _SHARED and status == "publish" and not item.get("password")
        unpublished = {"publish": "", "future": "scheduled "}.get(status or "publish", f"{status} ")
        return Editable(
            handle=f"{self.name} {key}",
            kind=_SHARED.get(kind) or unpublished + kind.replace("_", " "),
            title=raw(item, "title") or "(no title)",
            text=text,
            url=item["link"] if is_public and urls.is_web(item.get("link", "")) else None,
            edit_url=edit_url,
            is_shared=kind in _SHARED,
            is_included=kind == "wp_block",
            elsewhere=_kept_by(keeper_in(text)),
            includes=frozenset(f"{self.name} /wp/v2/blocks/{ref}" for ref in _REUSED.findall(text)),
            is_default=kind in _TEMPLATES and item.get("source") != "custom",
        )


def _kept_by(plugin: str | None) -> str | None:
    return plugin and f"The link seems to be kept by {plugin}, which Brokenly cannot edit."


def _is_unsaved_work(autosave: Item, post: Item) -> bool:
    made, saved = autosave.get("modified_gmt") or "", post.get("modified_gmt") or ""
    return made > saved or (made == saved and raw(autosave, "content") != raw(post, "content"))
