"""Every reason code, with its status and its sentence. Codes are stable: programs rely on them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from brokenly.model.trace import Failure, Hop
from brokenly.model.verdict import Status, Verdict
from brokenly.rules.urls.display import readable_host
from brokenly.rules.urls.urls import bare_host


class Reason(NamedTuple):
    status: Status
    sentence: str


_REPLACE = "Replace the link or remove it."
_LOOK = "Open the link in a browser to be sure."
_LATER = "It will be tried again in the next scan."
_WARNED = "so browsers show a warning instead of the page. Tell its owner, or replace the link."
CONNECT_API = (
    "To check Amazon links reliably, connect Amazon's Creators API: enter its credentials in the "
    "account's settings, or set BROKENLY_AMAZON_CREDENTIAL_ID, BROKENLY_AMAZON_CREDENTIAL_SECRET and "
    "BROKENLY_AMAZON_CREDENTIAL_VERSION."
)
SEE_NOTICES = "Amazon's API did not settle it either; the scan's notices say why."
_RAISE_DELAY = "If it repeats, raise the host delay."
_RAISE_TIMEOUT = "If this repeats, raise the timeout."
_CHECK_PROXY = "Check it, and HTTP_PROXY and HTTPS_PROXY."
_ALLOW_CLICKS = "Set the click mode to “sampled” to check it."
# Stored messages hold these words, so a wording that has been released must stay listed.
_FOR_THE_OPERATOR = (CONNECT_API, SEE_NOTICES, _RAISE_DELAY, _RAISE_TIMEOUT, _CHECK_PROXY, _ALLOW_CLICKS)

_SENTENCES: Mapping[Status, Mapping[str, str]] = {
    Status.HEALTHY: {
        "ok": "The link works.",
        "in_stock": "The link works, and the product can be bought.",
        "no_featured_offer": "The link works, but Amazon features no offer for the product.",
        "cannot_ship": "The link works, but Amazon does not ship the product to where it was checked from.",
        "choose_variant": "The link works. Stock shows only once a size or colour is chosen.",
        "feed_in_stock": (
            "The page {unknown}, but the feed “{feed}” of {date} says that the product can be bought."
        ),
        "api_in_stock": "Amazon's API says that the product can be bought.",
    },
    Status.BROKEN: {
        "not_found": "The page no longer exists on {host} (HTTP {code}). " + _REPLACE,
        "client_error": "{host} rejects this address (HTTP {code}). Look for a typing slip, or replace it.",
        "server_error": "{host} keeps failing (HTTP {code}). If it does not recover, replace the link.",
        "soft_404": "{host} shows a “page not found” message instead of the page. " + _REPLACE,
        "parked_domain": "The link ends on a parked domain or a placeholder: the site has gone. " + _REPLACE,
        "programme_closed": (
            "The link stops at {network} and never reaches the shop, so the programme has probably closed "
            "or dropped you. Look it up in your account there, then rejoin or replace the link."
        ),
        "short_link_dead": "This {host} link no longer leads anywhere (HTTP {code}). Make a new one.",
        "cloak_lost": (
            "The site no longer knows this link, and WordPress sends readers to a post with a similar name "
            "instead of the shop. " + _REPLACE
        ),
        "mistyped": "The address is mistyped, so readers cannot follow it. Change it to {corrected}",
        "retired_widget": (
            "Amazon no longer serves this SiteStripe {thing}, so readers see a gap. "
            "Replace it with a link to {product}"
        ),
        Failure.NO_SUCH_HOST: "The domain {host} does not exist. Look for a typing slip, or replace it.",
        Failure.CERTIFICATE_EXPIRED: "The certificate of {host} has expired, " + _WARNED,
        Failure.CERTIFICATE_WRONG_HOST: "The certificate of {host} is for another name, " + _WARNED,
        Failure.CERTIFICATE_SELF_SIGNED: "The certificate of {host} is self-signed, " + _WARNED,
        Failure.BAD_URL: "This is not a valid web address. Correct it.",
        Failure.BAD_REDIRECT: "The link redirects to a missing or invalid address. " + _REPLACE,
        Failure.REDIRECT_LOOP: "The link redirects in a circle and never reaches a page. " + _REPLACE,
        Failure.TOO_MANY_HOPS: "The link redirects more often than browsers allow. " + _REPLACE,
    },
    Status.UNAVAILABLE: {
        "amazon_removed": "Amazon has removed this product. Link to another one.",
        "discontinued": "{host} marks this product as discontinued. Link to its successor or another one.",
        "offer_ended": "{host} says that this is no longer on offer. Link to something current.",
        "api_removed": "Amazon's API says that this product no longer exists. Link to another one.",
    },
    Status.HOMEPAGE: {
        "homepage": "The link ends on the homepage of {host}, not on its own page. Link to a current page.",
        "locale_homepage": (
            "The link ends on a regional homepage of {host}, not on its own page. This may depend on the "
            "checker's country: try it from where your readers are, and replace it if they see the same."
        ),
        "short_link_homepage": (
            "This short link ends on Amazon's homepage without your tag, as dead ones do. Make a new one."
        ),
    },
    Status.SEARCH: {
        "search_results": "The link ends on search results at {host}, not on its own page. " + _REPLACE,
        "category": "The link ends on a category at {host}, not on its product, which has probably gone. "
        + _REPLACE,
    },
    Status.OUT_OF_STOCK: {
        "out_of_stock": "{host} says that the product is out of stock. If that lasts, link to another one.",
        "feed_out_of_stock": (
            "The page {unknown}, but the feed “{feed}” of {date} says that the product is out of stock. "
            "If that lasts, link to another one."
        ),
        "api_out_of_stock": (
            "Amazon's API says that the product is out of stock. If that lasts, link to another one."
        ),
    },
    Status.BLOCKED: {
        "bot_wall": "{host} showed a robot check. The link may well work for readers. " + _LOOK,
        "waiting_room": "{host} put the checker in a queue. The link may well work for readers. " + _LATER,
        "refused": "{host} refused the checker (HTTP {code}). The link may well work for readers. " + _LOOK,
        "amazon_robot_check": "Amazon showed a robot check instead of the page. " + CONNECT_API,
    },
    Status.COULD_NOT_VERIFY: {
        "rate_limited": "{host} said to come back later (HTTP {code}). " + _RAISE_DELAY,
        "sign_in_wall": "{host} asks visitors to sign in before it shows the page. " + _LOOK,
        "consent_wall": "{host} asks for consent before it shows the page. " + _LOOK,
        "interstitial": "{host} sends visitors on by a script, a form or a choice of shops. " + _LOOK,
        "like_missing": "{host} shows the same page for addresses that do not exist, so it may have gone. "
        + _LOOK,
        "cloak_covered": (
            "This cloak used to lead to a shop, and now shows a page of your site, as during maintenance. "
            + _LOOK
        ),
        "empty_shell": "{host} draws its pages with scripts, so the checker cannot see if this one exists. "
        + _LOOK,
        "other_site": (
            "The link ends at {host}, which seems to have nothing to do with the shop or its product. "
            "The shop's domain may have changed hands. " + _LOOK
        ),
        "other_page": (
            "{host} sends this link to another of its pages, such as a notice of maintenance or an error. "
            + _LOOK
        ),
        "closed_for_now": (
            "{host} is closed to all visitors, for maintenance or behind a password. "
            "If that lasts, link to another shop."
        ),
        "barred_country": "{host} does not serve the country that the check was made from. " + _LOOK,
        "unreadable": "The page at {host} was empty or could not be read. " + _LOOK,
        "amazon_unreadable": "Amazon's page did not say whether the product can be bought. " + _LOOK,
        "amazon_backed_off": (
            "Amazon kept refusing the checker, so this link is left for the next scan. " + CONNECT_API
        ),
        Failure.DNS: "Looking up {host} failed, though the name may well exist. " + _LATER,
        Failure.REFUSED: "{host} refused the connection. " + _LATER,
        Failure.RESET: "{host} dropped the connection. " + _LATER,
        Failure.TIMEOUT: "{host} did not answer in time. " + _RAISE_TIMEOUT,
        Failure.CERTIFICATE_UNVERIFIED: (
            "The certificate of {host} could not be verified, though browsers may accept it. " + _LOOK
        ),
        Failure.TLS: "No secure connection to {host} could be agreed. " + _LOOK,
        Failure.PROXY: "The proxy did not pass the request on. " + _CHECK_PROXY,
        Failure.LOCAL: "A fault on the checker's side stopped the check. " + _LATER,
        Failure.PRIVATE_ADDRESS: (
            "The link leads to a private or local address, which was not requested. "
            "Unless your readers are on that network, replace it."
        ),
        Failure.BAD_RESPONSE: "{host} sent an answer that could not be understood. " + _LOOK,
        Failure.APP_LINK: "The link opens an app instead of a web page. Try it on a phone.",
        Failure.NOT_FOLLOWED: (
            "Only an affiliate click would show where this link leads, and clicks are off. " + _ALLOW_CLICKS
        ),
        Failure.MAY_ACT: "The link could sign in, fill a cart or change something, so it is left alone. "
        + _LOOK,
        Failure.BACKED_OFF: "{host} kept refusing the checker, so it was not asked again. " + _LATER,
    },
    Status.PENDING: {"not_checked": "This link has not been checked yet. It goes first in the next scan."},
}
REASONS: Mapping[str, Reason] = {
    str(code): Reason(status, sentence)
    for status, sentences in _SENTENCES.items()
    for code, sentence in sentences.items()
}

# An address ends its sentence with no full stop, which would be copied along with it.
_WHEN_UNNAMED = {
    "network": "the network",
    "thing": "widget",
    "feed": "of the shop",
    "date": "this week",
    "unknown": "could not be read",
    "corrected": "the right address.",
    "product": "the product.",
}

_RENEW = "Browsers warn readers away. Install a valid certificate for this name."
_MEND_REDIRECTS = "Check the site's redirect rules."
_PAGE_ADVICE: Mapping[Failure, str] = {
    Failure.NO_SUCH_HOST: "The domain does not exist. Check its spelling, registration and DNS records.",
    Failure.DNS: "The DNS look-up failed. Try again; if it lasts, check the domain's name servers.",
    Failure.REFUSED: "The server refused the connection. Check that it is running, and its firewall.",
    Failure.RESET: "The server dropped the connection. Check its load and firewall, or lower concurrency.",
    Failure.TIMEOUT: "The server did not answer in time. Raise the timeout, or lower concurrency.",
    Failure.CERTIFICATE_EXPIRED: "The TLS certificate has expired. " + _RENEW,
    Failure.CERTIFICATE_WRONG_HOST: "The TLS certificate is for another name. " + _RENEW,
    Failure.CERTIFICATE_SELF_SIGNED: "The TLS certificate is self-signed. " + _RENEW,
    Failure.CERTIFICATE_UNVERIFIED: (
        "The TLS certificate could not be verified. Have the server send its intermediate certificates, "
        "or name your own authority in SSL_CERT_FILE."
    ),
    Failure.TLS: "The TLS handshake failed. Check that the server offers TLS 1.2 or later.",
    Failure.PROXY: REASONS[Failure.PROXY].sentence,
    Failure.LOCAL: "A fault on the checker's side stopped the request. Try again with fewer connections.",
    Failure.PRIVATE_ADDRESS: (
        "The address is private or local, so it was not requested. If it is yours, use --allow-private."
    ),
    Failure.BAD_RESPONSE: "The server's answer was not valid HTTP. Check the server and any proxy before it.",
    Failure.BAD_URL: "The address is not valid. Correct it in the sitemap or page that lists it.",
    Failure.BAD_REDIRECT: "The page redirects to a missing or invalid address. " + _MEND_REDIRECTS,
    Failure.APP_LINK: "The page redirects into an app. " + _MEND_REDIRECTS,
    Failure.REDIRECT_LOOP: "The page redirects in a circle. " + _MEND_REDIRECTS,
    Failure.TOO_MANY_HOPS: "The page redirects more often than browsers allow. " + _MEND_REDIRECTS,
    Failure.NOT_FOLLOWED: "The page redirects to an affiliate link. Take it out of the sitemap.",
    Failure.MAY_ACT: "The page leads to a sign-in, cart or admin address. Exclude it from scans.",
    Failure.BACKED_OFF: "The server kept refusing requests. Let Brokenly through its firewall or rate limit.",
}


def verdict_for(
    reason: str, hops: Sequence[Hop] = (), *, notes: Sequence[str] = (), **details: object
) -> Verdict:
    """The host and HTTP status in the sentence come from the last hop, unless `details` gives them."""
    status, sentence = REASONS[reason]
    url, code = (hops[-1].url, hops[-1].status) if hops else (None, None)
    known = {"host": readable_host(bare_host(url or "")) or "the site", "code": code or "error"}
    message = sentence.format_map(_WHEN_UNNAMED | known | details)
    return Verdict(status, str(reason), message, tuple(hops), code, url, tuple(notes))


def for_a_cloak(message: str, leads_somewhere: bool) -> str:
    """A cloak is mended in one place, however many posts use it."""
    advice = "Change its target" if leads_somewhere else "Restore it, or change its target,"
    wrong = message.removesuffix(_REPLACE).rstrip()
    return f"{wrong} It is a cloak. {advice} in your link plug-in: no post needs editing."


def for_a_guest(message: str) -> str:
    """Without the advice that only someone who runs Brokenly can follow."""
    for advice in _FOR_THE_OPERATOR:
        message = message.replace(f" {advice}", "")
    return message


def advice_for(failure: Failure) -> str:
    """For the owner of a page that could not be fetched, who can mend the server itself."""
    return _PAGE_ADVICE[failure]
