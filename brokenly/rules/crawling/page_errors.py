"""Why one of the site's own addresses could not be read, in words for its owner."""

from typing import NamedTuple

from brokenly.model.trace import Failure, Trace
from brokenly.rules.verdicts.reasons import advice_for


class PageError(NamedTuple):
    code: str
    message: str


SOFT_404 = PageError(
    "soft_404", "It answers 200 but shows “not found”. Restore the page, or take it out of the sitemap."
)
LIKE_MISSING = PageError(
    "soft_404",
    "It answers just as addresses that do not exist do. Restore it, or take it out of the sitemap.",
)
BLANK_LIKE_MISSING = PageError(
    "soft_404", "It shows the same nearly empty page as addresses that do not exist. The site may be down."
)
DISALLOWED = PageError("robots_disallowed", "robots.txt does not allow Brokenly to read it.")
NO_ROBOTS = PageError("robots_unreachable", "Its host's robots.txt could not be read, so it was left alone.")
BLANK = PageError("unreadable", "It answers 200 but is blank or garbled. Look in the server's error log.")
LEFT_SITE = PageError(
    "left_site", "It redirects to another site. If the site has moved, scan it at its new address."
)
OUR_FAULT = PageError(Failure.LOCAL, "A fault in Brokenly stopped it from being read. The log has details.")
SIGN_IN = PageError("sign_in", "It redirects to a sign-in. Open it to requests that carry a secret header.")
NOT_ITSELF = "not_itself"  # the code of a read that was not believed
WALLS = ("bot_wall", SIGN_IN.code)
# Why a known page seems lost, though its request did not fail.
UNLISTED = "The site no longer lists it, or links to it."
MERGED = "It redirects to another of the site's pages."
NO_PAGE = "It answers with something other than a web page. Look in the server's error log."
_LET_THROUGH = (
    "Give Brokenly a secret header (in the site's settings, or with `brokenly site headers`), and have the "
    "firewall skip requests that carry it."
)
_BOT_FIGHT_MODE = (
    " No rule skips Cloudflare's free Bot Fight Mode: allow the checker's IP address, or switch the mode off."
)


def page_error(trace: Trace) -> PageError | None:
    status, landing = trace.last.status, trace.landing
    put_off = trace.failure is Failure.BACKED_OFF and status  # which says more
    if trace.failure and not put_off:
        return PageError(trace.failure, advice_for(trace.failure))
    if landing and landing.wall:
        advice = _LET_THROUGH + (_BOT_FIGHT_MODE if landing.wall == "Cloudflare" else "")
        return PageError("bot_wall", f"A robot check ({landing.wall}) stands in the way. {advice}")
    if status is None or status == 304:
        return None
    if 200 <= status < 300:
        if landing and landing.parked:
            return PageError("parked_domain", "It shows a parked domain's page. Check the registration.")
        if landing and landing.unreadable:
            return BLANK
        return SOFT_404 if landing and landing.not_found else None
    return PageError("http_error", f"HTTP {status}. {_advice_on(status)}")


def is_missing(code: str | None, status: int | None) -> bool:
    return code == SOFT_404.code or (code == "http_error" and status in (404, 410))


def hides_links(code: str | None, status: int | None) -> bool:
    """Whether a page that ended so may have links that went unread, against its owner's wish."""
    return code not in (None, DISALLOWED.code, LEFT_SITE.code) and not is_missing(code, status)


def _advice_on(status: int) -> str:
    if status in (404, 410):
        return "It does not exist. Restore or redirect it, or remove what links to it."
    if status in (401, 403):
        return f"The site refused the request. {_LET_THROUGH}"
    if status == 429:
        return "The site asks for fewer requests. Lower the concurrency."
    if 500 <= status < 600:
        return "The server failed. Look in its error log, or lower the concurrency."
    return "The server gave no page. Check its configuration."
