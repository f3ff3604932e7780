"""The readings that a scan begins with. They are quick to load, as they need no HTML rule until used."""

from brokenly.model.trace import Landing
from brokenly.net.http.answer import Answer
from brokenly.net.http.body import Reading
from brokenly.rules.crawling.sitemap_text import MAX_SITEMAP_BYTES

MAX_ROBOTS_BYTES = 2 * 1024 * 1024


def _read_page(answer: Answer) -> Landing:
    from brokenly.net.http.readings import read_own_page

    return read_own_page(answer)


ROBOTS = Reading(limit=MAX_ROBOTS_BYTES)
SITEMAP = Reading(limit=MAX_SITEMAP_BYTES)
SITE_PAGE = Reading(read=_read_page)
