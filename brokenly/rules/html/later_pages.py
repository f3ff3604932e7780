"""The link from one page of a long post to its next."""

import re
from functools import lru_cache

from brokenly.rules.html.tree import Element, visible_text
from brokenly.rules.urls import urls

_NUMBER = re.compile(r"/(?:page/)?(\d{1,2})/?$|[?&](?:page|pg)=(\d{1,2})$")
_PAGING = re.compile(r"pag(?:e|in)|next", re.IGNORECASE)
_ENDS_IN_A_DATE = re.compile(r"/(?:19|20)\d\d(?:/\d\d?)?/?$")


def has_a_number(url: str) -> bool:
    return _NUMBER.search(url) is not None


def page_number(post: str, url: str) -> int:
    """Which page of the post `url` is spelt as, in the manner of /post/2/ or ?page=2. 0 if none."""
    url = url.partition("#")[0]
    if not (found := _NUMBER.search(url, max(0, len(url) - len("/page/99/")))):
        return 0
    first = url[: found.start()]
    is_same = _spelling(first) == _spelling(post) and not _ENDS_IN_A_DATE.search(first)
    return int(found[1] or found[2]) if is_same else 0


def turns_the_page(link: Element, number: int) -> bool:
    """As against a link to a post that happens to be numbered, such as /episodes/2/."""
    around = (one for one in (link, link.getparent()) if one is not None)
    names = " ".join(one.get(name, "") for one in around for name in ("class", "rel", "id"))
    words = visible_text(link, limit=30)
    return words == str(number) or bool(_PAGING.search(f"{names} {words}"))


@lru_cache(maxsize=urls.RECENT_URLS)
def _spelling(url: str) -> tuple[str, str]:
    return urls.bare_host(url), urls.after_origin(urls.requestable(url) or url).rstrip("/").lower()
