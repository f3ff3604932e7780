"""How a site answers for an address that does not exist, so that its soft 404s can be told."""

import asyncio
import logging
from collections.abc import Iterable
from dataclasses import dataclass

from brokenly.model.notices import NoticeCode
from brokenly.model.trace import MADE_UP_MARK
from brokenly.net.http.follow import Followed
from brokenly.pipeline.run import Run
from brokenly.rules.urls import urls
from brokenly.rules.urls.page_kinds import same_page

_ECHOES = 2000  # bytes by which such pages may differ, as they repeat the address asked for
logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class MissingPage:
    ends_at: str | None  # where missing addresses are redirected
    title: str
    size: int
    links: frozenset[str]

    def resembles(self, asked: str, visit: Followed, links: list[str]) -> bool:
        answer = visit.answer
        if self.ends_at:
            return same_page(answer.url, self.ends_at) and not same_page(asked, self.ends_at)
        return (
            urls.path_of(answer.url) != "/"
            and answer.landing is not None
            and answer.landing.title == self.title
            and abs(answer.size - self.size) <= min(_ECHOES, self.size // 10)
            and _others(links, answer.url) == _others(self.links, answer.url)
        )


def _others(links: Iterable[str], page: str) -> frozenset[str]:
    return frozenset(link for link in links if not link.startswith(page))


async def probe_missing(run: Run, start: str) -> MissingPage | None:
    """None if the site says plainly that a page is missing."""
    try:
        return await _probe(run, start)
    except Exception:
        logger.exception("the site's page for missing addresses could not be read", extra={"url": start})
        return None


async def _probe(run: Run, start: str) -> MissingPage | None:
    answer = await run.own.missing_page(start)
    if not (answer and answer.page and answer.landing):
        return None
    run.notices.add(
        NoticeCode.SOFT_404_SITE,
        "The site answers 200 for pages that do not exist, so search engines and link checkers cannot tell "
        "that a page is gone. Have it answer 404.",
    )
    from brokenly.rules.html.anchors import read_anchors  # a survey begins before the HTML rules are loaded

    links = await asyncio.to_thread(read_anchors, answer.url, answer.page, lambda _: False)
    ends_at = None if MADE_UP_MARK in urls.path_of(answer.url) else answer.url
    return MissingPage(ends_at, answer.landing.title, answer.size, _others(links.urls, answer.url))
