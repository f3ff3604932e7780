"""Chains that stop at a network: a closed programme, or only a page that would have passed a browser on."""

import re

from brokenly.model.links import Route
from brokenly.model.trace import Landing, Trace
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.affiliate.networks import CUSTOM, NETWORKS, Network, network_at
from brokenly.rules.urls.page_kinds import is_homepage, shop_of
from brokenly.rules.urls.urls import bare_host, path_of, query_of

# Only the start of a path counts: a tracker's address may go on to hold the shop's.
_NOTICE_ADDRESS = re.compile(
    r"offerwall\.|[^/]*/(?:\w+/)?(?:closed|expired|notactive|inactive|invalid|disabled|dummy|error\.|media/offers)"
    r"|[^?]*\?(?:[^&]*&){0,20}errcode=",
    re.IGNORECASE,
)
_ENDED = r"closed|expired|inactive|not ?active|no longer|invalid|malformed|deactivated|terminated"
_CLOSED = re.compile(rf"(?<![a-z])(?:{_ENDED})", re.IGNORECASE)
_MAYBE_CLOSED = re.compile(
    r"(?<!script is )(?<!script )(?:disabled|not available|unavailable)", re.IGNORECASE
)
# Strict enough for a host that may be the shop's own.
_LINK_ENDED = re.compile(
    rf"\b(?:link|offer|campaign|program(?:me)?)\b[^.!?]{{0,30}} (?:is|has|was)\b[^.!?]{{0,15}}"
    rf"\b(?:{_ENDED}|disabled|not available)|invalid (?:publisher|affiliate|link|offer)",
    re.IGNORECASE,
)
_OUTAGE = re.compile(r"maintenance|service (?:is )?(?:temporarily )?unavailable", re.IGNORECASE)
_PASSING_ON = re.compile(
    r"redirect|forwarded|please wait|one moment|loading|javascript|continue|taking you|click here"
    r"|weiterge?leit|weiterleit|redirig|doorgestuurd|reindirizz|redirecion|przekierow|přesměrov|omdiriger"
    r"|skickas vidare|viderestil|sendes videre|ohjataan|yönlendir|перенаправ|移動|転送|跳转|이동",
    re.IGNORECASE,
)
# What a network at work says to this one visitor, who is no ordinary reader.
_ABOUT_THE_VISITOR = {
    "barred_country": re.compile(r"\b(?:in|from|for) your (?:country|region|location|area)", re.IGNORECASE),
    "refused": re.compile(r"user.?agent|\b(?:ro)?bots?\b|automated (?:traffic|request)", re.IGNORECASE),
}
_ASKS_FOR_CONSENT = re.compile(r"cookie|consent|priva(?:cy|tsphäre|cidad)|confidentialité", re.IGNORECASE)
_BESIDE_THE_POINT = re.compile(r"https?://\S+|\b(?:window|tab)\b[^.!?]{0,20}closed", re.IGNORECASE)
_WORDY = 250  # characters; a page that only passes visitors on says less


def network_stopped_at(url: str) -> Network | None:
    """Unlike `network_at`, any page of the network's company site counts."""
    return network_at(url) or network_at(f"https://{shop_of(url)}/")


def stop_reason(trace: Trace, landing: Landing, meant: str | None, classifier: Classifier) -> str | None:
    """None if the chain got past every network."""
    url = trace.last.url
    links = [(hop.url, classifier.classify(hop.url)) for hop in trace.hops]
    trackers = {bare_host(address) for address, link in links if link and link.route is Route.TRACKER}
    if any(not link and _is_notice(address, trackers) for address, link in links[1:]):
        return "programme_closed"
    link = links[-1][1]
    words = _BESIDE_THE_POINT.sub("", f"{landing.title} {landing.excerpt}")
    if not link and meant and shop_of(meant) == shop_of(url) and bare_host(url) not in trackers:
        return None  # the shop, or a network's own site that the link was made for
    if network_at(url):
        return _on_network_page(trace, landing, words, on_link=link is not None)
    ended = trace.last.status == 204 or bool(len(words) < _WORDY and _LINK_ENDED.search(words))
    if link and link.route is Route.SHORT and (ended or trace.last.status in (404, 410)):
        return "short_link_dead"
    if bare_host(url) in trackers and ended and not landing.stock:
        return "programme_closed"
    if link and link.route in (Route.TRACKER, Route.SHORT):
        # A network's short host sells nothing, though it may offer a choice of shops.
        is_short_host = link.route is Route.SHORT and link.network not in (None, CUSTOM)
        says_nothing = is_short_host and not (landing.not_found or landing.stock)
        passing_on = landing.forward or _PASSING_ON.match(landing.title) or says_nothing
        return "interstitial" if trace.last.status == 200 and passing_on else None
    # Networks recruit through their own links, so an opaque one may be meant for their inner pages.
    at_company = trackers and not link and network_stopped_at(url)
    retired = any(link and link.network and NETWORKS[link.network].retired for _, link in links)
    return "programme_closed" if at_company and (meant or ended or retired or is_homepage(url)) else None


def _is_notice(url: str, trackers: set[str]) -> bool:
    host = bare_host(url)
    if not _NOTICE_ADDRESS.match(f"{host}{path_of(url)}?{query_of(url)}"):
        return False
    # A tracker on the shop's own host shares it with pages such as /closed-toe-shoes.
    named_so = re.fullmatch(r"/(?:dummy|disabled|expired)(?:/|\.\w+)?", path_of(url))
    return bool(network_at(url) or (named_so and host in trackers))


def _on_network_page(trace: Trace, landing: Landing, words: str, on_link: bool) -> str | None:
    status = trace.last.status
    if status == 200 and _OUTAGE.search(words):
        return "closed_for_now"
    for reason, said in _ABOUT_THE_VISITOR.items():
        if on_link and said.search(words):
            return reason
    if status not in (200, 202) or landing.not_found or _CLOSED.search(words):
        return "programme_closed"
    if _MAYBE_CLOSED.search(words) and not _PASSING_ON.match(landing.title):
        return "programme_closed"
    if landing.gate:
        return None
    if _PASSING_ON.search(words) or not words.strip():
        return "interstitial"
    greets = words.lower().startswith("welcome") or (not on_link and is_homepage(trace.last.url))
    if on_link and not greets and _ASKS_FOR_CONSENT.search(words):
        return "consent_wall"
    if greets or len(words) >= _WORDY:
        return "programme_closed"
    return "interstitial" if landing.forward or landing.unreadable else "programme_closed"
