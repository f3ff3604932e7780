"""From what happened when a link was followed to what the publisher is told."""

from itertools import pairwise

from brokenly.model.links import Route
from brokenly.model.trace import Failure, Gate, Landing, SettledTrace, Stock, Trace
from brokenly.model.verdict import Verdict
from brokenly.rules.affiliate.classifier import Classifier, path_meant_by
from brokenly.rules.affiliate.networks import network_at
from brokenly.rules.amazon.urls import amazon_product, amazon_store, amazon_tag
from brokenly.rules.urls import page_kinds as kinds
from brokenly.rules.urls.urls import origin_of, path_of, query_of
from brokenly.rules.verdicts.programmes import network_stopped_at, stop_reason
from brokenly.rules.verdicts.reasons import verdict_for

_REFUSALS = {401, 403, 405, 406, 418, 430, 451, 999}  # 418 and 430 are how some shops turn robots away
_INCONCLUSIVE = {304: Failure.BAD_RESPONSE, 407: Failure.PROXY, 408: Failure.TIMEOUT, 429: "rate_limited"}
_GONE = (404, 410)
_GATES = {Gate.SIGN_IN: "sign_in_wall", Gate.CONSENT: "consent_wall"}
_STOCK = {
    Stock.IN_STOCK: "in_stock",
    Stock.OUT_OF_STOCK: "out_of_stock",
    Stock.DISCONTINUED: "discontinued",
    Stock.NO_FEATURED_OFFER: "no_featured_offer",
    Stock.CANNOT_SHIP: "cannot_ship",
    Stock.CHOOSE_VARIANT: "choose_variant",
}
_NOTES = {
    "no_featured_offer": "No featured offer: readers must pick a seller from the buying options.",
    "cannot_ship": "Cannot ship to the checker's location; your readers may see it in stock.",
}


def judge(trace: Trace, classifier: Classifier) -> Verdict:
    landing = trace.landing or Landing()
    meant = _meant_for(trace, classifier)
    reason = (
        (trace.settled if isinstance(trace, SettledTrace) else None)
        or _before_any_page(trace, landing, meant)
        or stop_reason(trace, landing, meant, classifier)
        or _missing_page(trace, landing, meant)
        or _other_page(trace, landing, meant or _meant_on_shop(trace, classifier), classifier)
        or _page_itself(trace.last.url, landing, meant)
    )
    notes = [_NOTES[reason]] if reason in _NOTES else []
    if notes and landing.ships_to:
        notes.append(f"Amazon took the checker's location to be: {landing.ships_to}.")
    network = network_stopped_at(trace.last.url) if reason == "programme_closed" else None
    return verdict_for(reason, trace.hops, notes=notes, network=network.name if network else "the network")


def _meant_for(trace: Trace, classifier: Classifier) -> str | None:
    """The page that the link was made for, where the chain shows it."""
    urls = [hop.url for hop in trace.hops]
    for index, url in enumerate(urls):
        link = classifier.classify(url)
        if link and link.destination:
            chosen = link.route is Route.TRACKER and kinds.is_in_department(link.destination)
            if chosen or not _only_passes_on(link.destination, classifier):
                return link.destination
        if link or _only_passes_on(url, classifier):
            continue
        if index + 1 == len(urls) or _is_plainly_a_page(url, urls[index + 1], index == 0, classifier):
            # Where an opaque link ends is no evidence of where it should.
            return url if index == 0 or index + 1 < len(urls) or amazon_product(url) else None
    return None


def _meant_on_shop(trace: Trace, classifier: Classifier) -> str | None:
    """Some deep links name only a path, which is taken to be on the shop that the chain reached."""
    links = filter(None, (classifier.classify(hop.url) for hop in trace.hops[:-1]))
    path = next(filter(None, (path_meant_by(link) for link in links if link.route is Route.TRACKER)), None)
    meant = origin_of(trace.last.url) + path if path else None
    return None if meant and kinds.is_referral(meant) else meant


def _only_passes_on(url: str, classifier: Classifier) -> bool:
    link = classifier.classify(url)
    return link.route in (Route.TRACKER, Route.SHORT) if link else kinds.is_referral(url)


def _is_plainly_a_page(url: str, following: str, published: bool, classifier: Classifier) -> bool:
    """As against a cloak, a vanity address or a tracker that the network table does not know."""
    if kinds.is_product(url) or kinds.is_search(url) or kinds.is_homepage(url):
        return True
    if network_at(url) or classifier.classify(following):
        return False
    if kinds.shop_of(url) != kinds.shop_of(following):
        return published and kinds.is_deep(url)
    gains_a_query = bool(query_of(following)) and not query_of(url) and kinds.is_homepage(following)
    slug = path_of(url).count("-") > 1
    return kinds.is_deep(url) or slug or (published and not gains_a_query)


def _before_any_page(trace: Trace, landing: Landing, meant: str | None) -> str | None:
    """Failures, walls and refusals, which hide whatever the page would have said."""
    url, status = trace.last.url, trace.last.status
    amazon = amazon_store(url) is not None
    if _sent_to_domain_sale(trace, meant):
        return "parked_domain"
    if landing.wall or (amazon and status == 503):
        return "amazon_robot_check" if amazon else "bot_wall"
    if trace.failure is Failure.BACKED_OFF and status:
        return "rate_limited"
    if trace.failure is Failure.BACKED_OFF and amazon:
        return "amazon_backed_off"
    if trace.failure:
        return trace.failure
    if status is None:
        return Failure.BAD_RESPONSE if trace.last.requested else Failure.NOT_FOLLOWED
    if status in _INCONCLUSIVE:
        return _INCONCLUSIVE[status]
    if landing.parked:
        return "parked_domain"
    if status in _REFUSALS:
        return "refused"
    if not 200 <= status < 600:
        return Failure.BAD_RESPONSE
    if status >= 500:
        return "server_error"
    return Failure.BAD_REDIRECT if 300 <= status < 400 else None


def _sent_to_domain_sale(trace: Trace, meant: str | None) -> bool:
    """Domain marketplaces have affiliates too, so the link must have been for some other site."""
    if not kinds.is_domain_sale(trace.last.url):
        return False
    if meant:
        return kinds.shop_of(meant) != kinds.shop_of(trace.last.url)
    return any(
        not kinds.is_domain_sale(before.url) and kinds.shop_of(before.url) in path_of(after.url)
        for before, after in pairwise(trace.hops)
    )


def _missing_page(trace: Trace, landing: Landing, meant: str | None) -> str | None:
    url, status = trace.last.url, trace.last.status or 0
    soft = status < 400 and (landing.not_found or (kinds.is_not_found(url) and _diverted(trace, meant)))
    if (soft or status in _GONE) and _is_amazon_product(url, meant):
        return "amazon_removed"
    if status >= 400:
        return "not_found" if status in _GONE else "client_error"
    # A search that finds nothing says "not found" too, and is still a search.
    return "soft_404" if soft and not kinds.is_search(url) else None


def _other_page(trace: Trace, landing: Landing, meant: str | None, classifier: Classifier) -> str | None:
    """A page that works, but is not the one that readers were promised."""
    url = trace.last.url
    diverted = _diverted(trace, meant)
    unexpected = diverted and landing.stock is None
    if unexpected and kinds.is_robot_check(url):
        return "bot_wall"
    gate = landing.gate or (kinds.gate_at(url) if unexpected else None)
    if gate and not (meant and kinds.gate_at(meant) is gate):
        return _GATES[gate]
    if kinds.is_homepage(url):
        if meant and not kinds.is_homepage(meant) and not kinds.is_own_site_of(url, meant):
            return "locale_homepage" if kinds.has_locale(url) else "homepage"
        return "short_link_homepage" if _is_dead_amazon_short_link(trace, classifier) else None
    if meant and not kinds.is_search(meant):
        if diverted and kinds.is_search(url):
            return "search_results"
        if landing.search_results and (diverted or kinds.is_product(meant)):
            return "search_results"
    return None


def _page_itself(url: str, landing: Landing, meant: str | None) -> str:
    if _is_amazon_product(url, meant):
        return _STOCK[landing.stock] if landing.amazon_product and landing.stock else "amazon_unreadable"
    if landing.stock and not (kinds.is_homepage(url) or kinds.is_search(url) or landing.search_results):
        return _STOCK[landing.stock]
    return "unreadable" if landing.unreadable else "ok"


def _diverted(trace: Trace, meant: str | None) -> bool:
    return not kinds.reaches(trace.last.url, meant) if meant else len(trace.hops) > 1


def _is_amazon_product(url: str, meant: str | None) -> bool:
    return bool(amazon_product(url) or (amazon_store(url) and meant and amazon_product(meant)))


def _is_dead_amazon_short_link(trace: Trace, classifier: Classifier) -> bool:
    if not amazon_store(trace.last.url) or any(amazon_tag(hop.url) for hop in trace.hops):
        return False
    links = (classifier.classify(hop.url) for hop in trace.hops)
    return any(link and link.route is Route.SHORT and link.network == "amazon" for link in links)
