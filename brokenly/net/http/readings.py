"""The ways in which a post or a landing page is read."""

from functools import partial

from brokenly.model.trace import Landing
from brokenly.net.http.answer import Answer
from brokenly.net.http.body import MAX_PAGE_BYTES, Reading, Watch
from brokenly.rules.affiliate.picking import Picker
from brokenly.rules.crawling.post import Post, read_post
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.landing.reading import read_landing, read_site_page
from brokenly.rules.landing.watch import LandingWatch


def _watch_landing(head: Answer) -> Watch:
    return LandingWatch(head.url, head.status or 0, head.headers).settled


def _read_landing(answer: Answer) -> Landing:
    return read_landing(answer.url, answer.status or 0, answer.headers, answer.body, answer.complete)


def read_own_page(answer: Answer) -> Landing:
    if answer.status == 304:
        return Landing()
    answer.page = HtmlPage(answer.body, answer.headers.get("content-type", ""))
    return read_site_page(answer.url, answer.status or 0, answer.headers, answer.page)


LANDING = Reading(limit=8 * 1024 * 1024, watch=_watch_landing, read=_read_landing, keeps_body=False)


def post_reading(picker: Picker, follows_links: bool) -> Reading:
    """As SITE_PAGE, but the answer brings its `post` in place of its body."""
    return Reading(read=partial(_read_with_post, picker, follows_links), keeps_body=False)


def _read_with_post(picker: Picker, follows_links: bool, answer: Answer) -> Landing:
    landing = read_own_page(answer)
    if answer.page and answer.size and answer.ok:
        answer.post = post_in(answer, picker, follows_links)
    return landing


def post_in(
    answer: Answer,
    picker: Picker,
    follows_links: bool,
    relative: bool = True,
    part_of: tuple[str, int] | None = None,
) -> Post:
    assert answer.page
    is_cut = not answer.complete and answer.size < MAX_PAGE_BYTES
    return read_post(answer.url, answer.page, picker, is_cut, follows_links, relative, part_of)
