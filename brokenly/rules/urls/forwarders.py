"""The wrappers that come along when a link is copied out of a document, a mail or a social post."""

import re

from brokenly.rules.urls.parameters import embedded_address, parameters_of

_FORWARDER = re.compile(
    r"https?://(?:(?:www\.)?google\.(?:com?\.)?[a-z]{2,3}/url|[\w-]+\.safelinks\.protection\.outlook\.com/"
    r"|lm?\.(?:facebook|instagram|threads)\.(?:com|net)/(?:l\.php)?|(?:www\.)?youtube\.com/redirect)\?",
    re.IGNORECASE,
)
_NAMES = ("url", "u", "q")
_MOST_WRAPPERS = 8


def inside_forwarder(url: str) -> str | None:
    """The address that it passes readers on to. Asked itself, it would show a robot only a notice."""
    inside = _one_step_in(url)
    for _ in range(_MOST_WRAPPERS):
        if not (deeper := inside and _one_step_in(inside)):
            return inside
        inside = deeper
    return None


def _one_step_in(url: str) -> str | None:
    if not _FORWARDER.match(url):
        return None
    given = parameters_of(url)
    return next(filter(None, (embedded_address(given.get(name, "")) for name in _NAMES)), None)
