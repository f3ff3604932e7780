"""The ways in which a response is read."""

from brokenly.model.trace import Landing
from brokenly.net.http.fetch import Answer, Reading
from brokenly.rules.crawling.sitemap_text import MAX_SITEMAP_BYTES
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.landing.reading import read_landing, read_site_page
from brokenly.rules.landing.watch import LandingWatch

MAX_ROBOTS_BYTES = 2 * 1024 * 1024


def _read_own_page(answer: Answer) -> Landing:
    if answer.status == 304:
        return Landing()
    answer.page = HtmlPage(answer.body, answer.headers.get("content-type", ""))
    return read_site_page(answer.url, answer.status or 0, answer.headers, answer.page)


LANDING = Reading(
    limit=8 * 1024 * 1024,
    watch=lambda answer: LandingWatch(answer.url, answer.status or 0, answer.headers).settled,
    read=lambda answer: read_landing(
        answer.url, answer.status or 0, answer.headers, answer.body, answer.complete
    ),
)
SITE_PAGE = Reading(read=_read_own_page)
ROBOTS = Reading(limit=MAX_ROBOTS_BYTES)
SITEMAP = Reading(limit=MAX_SITEMAP_BYTES)
