"""Which links found on a site are worth crawling. Pages that a sitemap lists need none of this."""

import re
from collections import Counter
from urllib.parse import unquote

from brokenly.rules.urls import urls
from brokenly.rules.urls.parameter_names import BLOG_PAGE_KEYS, BLOG_POST_KEYS, is_tracking

MAX_DEPTH = 15
MAX_LENGTH = 2_000
MAX_PARAMETERS = 5
MAX_FACETS = 2
MAX_QUERIES_PER_PATH = 200
MAX_DATES_PER_CALENDAR = 120
MAX_NUMBERED_PAGES = 20_000
MAX_LISTING_PAGES = 5_000

# What a reader can do on a page, which stays the same page.
_ACTION = re.compile(
    r"replytocom|showcomment|like_comment|unapproved|moderation-hash|share|nb|_wpnonce|doing_wp_cron"
    r"|relatedposts_.*"
)
_SESSION = re.compile(
    r"[;?&](?:(?:php|j|asp)?sess(?:ion)?_?id\w{0,12}|oscsid|zenid|cfid|cftoken)=|[?&](?:sid|s)=[0-9a-f]{26}"
    r"|/\([a-z]\([a-z0-9]{24}\)\)/"
)
_FACET = re.compile(r"filter.*|.*\[.*|(?:min|max)_price|price|colou?r|size|brand|rating.*|sort.*|order.*")
_CALENDAR = re.compile(r"(?<![a-z])(?:[ck]alend[a-z]{2,5}|agenda|events?(?:date)?|tribe|bookings?)(?![a-z])")
_DATE = re.compile(r"(?:/|=|[:~])([12]\d{3})[-/]\d\d?(?:[-/]\d\d?)?/?(?:$|[?&])|year=([12]\d{3})")
_LAST_PLAUSIBLE_YEAR = 2060
_FIRST_PLAUSIBLE_YEAR = 1990
_FILE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|heic|svg|ico|bmp|tiff?|psd|eps|pdf|epub|mobi|docx?|xlsx?|pptx?|od[tsp]|rtf"
    r"|csv|txt|zip|gz|tgz|bz2|xz|tar|rar|7z|exe|msi|dmg|apk|iso|mp[34]|m4[av]|wav|og[gv]|flac|mov|avi|wmv|mkv"
    r"|webm|css|js|json|xml|rss|atom|ics|gpx|km[lz]|woff2?|[ot]tf|eot)$"
    r"|/(?:feed(?:/(?:rss2?|atom|rdf))?|rss|trackback)/?$|^/(?:wp-json|cdn-cgi)/|^/feeds/(?:posts|comments)/"
)
_FILE_QUERY = re.compile(r"(?:^|&)(?:feed=|format=(?:rss|atom|json|feed|ical|pdf)|(?:outlook-)?ical=)")
_NUMBER = re.compile(r"\d+")
_PAGING = re.compile(r"[/?&](?:page|paged|pg|start|offset)[/=-]\d")


def crawl_form(url: str) -> str:
    """A requestable URL without the parameters that only say how a visitor came to it."""
    address, _, query = (urls.requestable(url) or url).partition("?")
    kept = [pair for pair in query.split("&") if pair and not _is_noise(_name(pair))]
    return f"{address}?{'&'.join(kept)}" if kept else address


def is_file(url: str) -> bool:
    return bool(_FILE.search(urls.path_of(url).lower()) or _FILE_QUERY.search(urls.query_of(url).lower()))


def is_trap(url: str) -> bool:
    if len(url) > MAX_LENGTH:
        return True
    target = _target(url)
    segments = [segment for segment in urls.path_of(url).lower().split("/") if segment]
    return (
        len(segments) > MAX_DEPTH
        or _repeats(segments)
        or _SESSION.search(target) is not None
        or _piles_facets(_names(url))
        or _is_far_date(target)
    )


class TrapBudget:
    """Bounds families of URLs that look sound one by one and never end. Use one for each crawl."""

    def __init__(self) -> None:
        self._admitted: set[str] = set()
        self._sizes: Counter[tuple[str, str]] = Counter()

    def admits(self, url: str) -> bool:
        """Asking again about the same URL gives the same answer, and costs nothing."""
        if url in self._admitted:
            return True
        family, limit = _family(url)
        if self._sizes[family] >= limit:
            return False
        self._sizes[family] += 1
        self._admitted.add(url)
        return True


def _family(url: str) -> tuple[tuple[str, str], int]:
    target, names = _target(url), _names(url)
    shape = _NUMBER.sub("0", urls.path_of(url))
    if _CALENDAR.search(target) and _DATE.search(target):
        return ("calendar", shape), MAX_DATES_PER_CALENDAR
    if not all(map(_names_a_page, names)) and BLOG_POST_KEYS.isdisjoint(names):
        return ("views", urls.path_of(url)), MAX_QUERIES_PER_PATH
    if _PAGING.search(target):
        return ("listing", shape), MAX_LISTING_PAGES
    return ("numbered", shape), MAX_NUMBERED_PAGES


def _is_noise(name: str) -> bool:
    return is_tracking(name) or _ACTION.fullmatch(name) is not None


def _names_a_page(name: str) -> bool:
    """Rather than a view of one."""
    return name in BLOG_PAGE_KEYS or name.endswith("id")


def _target(url: str) -> str:
    return urls.after_origin(url).partition("#")[0].lower()


def _name(pair: str) -> str:
    return unquote(pair.partition("=")[0]).lower()


def _names(url: str) -> list[str]:
    return [_name(pair) for pair in urls.query_of(url).split("&") if pair]


def _repeats(segments: list[str]) -> bool:
    """What a relative link that is on every page makes of a path. Dates repeat numbers innocently."""
    return any(count > (3 if segment.isdigit() else 2) for segment, count in Counter(segments).items())


def _piles_facets(names: list[str]) -> bool:
    return (
        len(names) > MAX_PARAMETERS
        or len(names) - len(set(names)) > 1
        or sum(_FACET.fullmatch(name) is not None for name in names) > MAX_FACETS
    )


def _is_far_date(target: str) -> bool:
    date = _DATE.search(target)
    if not date or not _CALENDAR.search(target):
        return False
    return not _FIRST_PLAUSIBLE_YEAR <= int(date[1] or date[2]) <= _LAST_PLAUSIBLE_YEAR
