"""Looks at the site as a visitor does."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from brokenly.model.errors import InvalidInput
from brokenly.model.links import Anchor
from brokenly.net.http.answer import Answer
from brokenly.net.http.follow import follow
from brokenly.net.http.site_readings import SITE_PAGE
from brokenly.pipeline.run import Run
from brokenly.pipeline.sources.folder import disk
from brokenly.rules.crawling.cdn import WARM, cache_status
from brokenly.rules.crawling.page_errors import page_error
from brokenly.rules.files.links import links_of
from brokenly.rules.files.text import Encoding, legible, syntax_of
from brokenly.rules.html.anchors import read_anchors
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.urls import urls

T = TypeVar("T")
R = TypeVar("R")
_AT_ONCE = 4  # these requests pass any cache, and small hosts have few workers


@dataclass(frozen=True, slots=True)
class PublicPage:
    anchors: list[Anchor]
    body: bytes
    is_cached: bool


async def a_few_at_once(work: Callable[[T], Awaitable[R]], items: Iterable[T]) -> list[R]:
    waiting, results = enumerate(items), {}

    async def keep_working() -> None:
        for number, item in waiting:
            results[number] = await work(item)

    async with asyncio.TaskGroup() as group:
        for _ in range(_AT_ONCE):
            group.create_task(keep_working())
    return [results[number] for number in range(len(results))]


async def look_at(run: Run, url: str, past_cache: bool = False) -> PublicPage | None:
    """None if it cannot be read. A folder has no public pages, so its file stands for one."""
    if run.site.path:
        return await asyncio.to_thread(_read_file, run.site.path, url)
    if not run.own.holds(url):
        return None
    address = _uncached(url) if past_cache else url
    visit = await follow(run.fetcher, address, SITE_PAGE, stop_before=lambda to: not run.own.holds(to))
    if visit.stopped or page_error(visit.trace) or not visit.answer.complete:
        return None
    return await asyncio.to_thread(_read, visit.answer)


async def redirect_from(run: Run, url: str, past_cache: bool = False) -> str | None:
    """Where one of the site's addresses sends a visitor. That place is not requested."""
    address = _uncached(url) if past_cache else url
    visit = await follow(run.fetcher, address, SITE_PAGE, stop_before=lambda to: not run.own.holds(to))
    return visit.trace.last.url if visit.stopped else None


def _uncached(url: str) -> str:
    address = url.partition("#")[0]
    return f"{address}{'&' if urls.query_of(address) else '?'}brokenly={secrets.token_hex(4)}"


def _read_file(root: Path, name: str) -> PublicPage | None:
    try:
        content = disk.read_file(root, name)
        text, syntax = Encoding.of(content).text_of(content), syntax_of(name)
    except (OSError, InvalidInput):
        return None
    assert syntax
    anchors = links_of(text, syntax, wants=lambda _: True, earns=lambda _: True).anchors
    return PublicPage(anchors, legible(text).encode(errors="replace"), is_cached=False)


def _read(answer: Answer) -> PublicPage:
    links = read_anchors(answer.url, answer.page or HtmlPage(b""), lambda _: True)
    return PublicPage(links.anchors, answer.body, cache_status(answer.headers) in WARM)
