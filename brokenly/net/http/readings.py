"""The ways in which a response is read."""

from brokenly.net.http.fetch import Reading
from brokenly.rules.crawling.sitemap_text import MAX_SITEMAP_BYTES
from brokenly.rules.landing.reading import LandingWatch, read_landing, read_site_page

MAX_ROBOTS_BYTES = 2 * 1024 * 1024

LANDING = Reading(
    limit=8 * 1024 * 1024,
    watch=lambda url: LandingWatch(url).has_enough,
    read=lambda answer: read_landing(
        answer.url, answer.status or 0, answer.headers, answer.body, answer.complete
    ),
)
SITE_PAGE = Reading(
    read=lambda answer: read_site_page(answer.url, answer.status or 0, answer.headers, answer.body)
)
ROBOTS = Reading(limit=MAX_ROBOTS_BYTES)
SITEMAP = Reading(limit=MAX_SITEMAP_BYTES)
