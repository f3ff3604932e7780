"""Where a link lives, out of all the pages that show it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Protocol

from brokenly.model.links import Place, Section
from brokenly.rules.urls.page_kinds import is_homepage
from brokenly.rules.urls.urls import after_origin, is_web

_PAGES_THAT_SHOW_A_TEMPLATE = 10
_LISTING = re.compile(
    r"/(?:category|categories|kategorie|categorie|categoria|tags?|topics?|author|archives?|search/label)/"
    r"|/page/\d+/?$|^/(?:blog|news|posts|(?:19|20)\d\d(?:/\d\d?){0,2})/?$|[?&](?:cat|tag|author|paged|m)=",
    re.IGNORECASE,
)


class Showing(Protocol):
    """One anchor on one page."""

    @property
    def page_id(self) -> int: ...
    @property
    def anchor_text(self) -> str: ...
    @property
    def section(self) -> Section: ...
    @property
    def in_widget(self) -> bool: ...
    @property
    def quoted(self) -> bool: ...


def is_listing(url: str) -> bool:
    """A homepage, category or archive: the kind of page that repeats posts."""
    return is_web(url) and (is_homepage(url) or _LISTING.search(after_origin(url)) is not None)


def places_in_descriptions(showings: Sequence[Showing], videos: int) -> list[Place]:
    """For one target. Where many videos have it under the same words, they repeat one block."""
    by_words = Counter(words for _, words in {(shown.page_id, shown.anchor_text) for shown in showings})
    many = max(2, min(videos, 3), min(videos / 2, _PAGES_THAT_SHOW_A_TEMPLATE))
    return [Place.EVERY_PAGE if by_words[shown.anchor_text] >= many else Place.POST for shown in showings]


def places_of(showings: Sequence[Showing], listings: frozenset[int], posts_on_site: int) -> list[Place]:
    """For all the anchors of one target, since a template may give each page a sub-ID of its own.

    What is in doubt is a post: a task too many is better than one that is hidden.
    """
    if len(showings) == 1:
        return [Place.POST]
    framed = [shown.in_widget or shown.section is not Section.BODY for shown in showings]
    in_frame = len({shown.page_id for shown, is_framed in zip(showings, framed, strict=True) if is_framed})
    is_template = in_frame >= max(2, min(posts_on_site / 2, _PAGES_THAT_SHOW_A_TEMPLATE))
    places = [
        Place.EVERY_PAGE
        if is_framed and is_template
        else Place.COPY
        if shown.quoted or shown.page_id in listings
        else Place.POST
        for shown, is_framed in zip(showings, framed, strict=True)
    ]
    in_posts = {
        shown.anchor_text for shown, place in zip(showings, places, strict=True) if place is Place.POST
    }
    return [
        Place.POST if place is Place.COPY and shown.anchor_text not in in_posts else place
        for shown, place in zip(showings, places, strict=True)
    ]
