"""From what happened when a link was followed to what the publisher is told."""

import re
from http import HTTPStatus
from itertools import pairwise

from brokenly.model.links import Route
from brokenly.model.trace import Failure, Gate, Landing, SettledTrace, Stock, Trace
from brokenly.model.verdict import Verdict
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.amazon.urls import amazon_product, amazon_store, amazon_tag
from brokenly.rules.landing.walls import WAITING_ROOM
from brokenly.rules.urls import page_kinds as kinds
from brokenly.rules.urls.carts import is_look_up
from brokenly.rules.urls.urls import path_of
from brokenly.rules.verdicts.detours import (
    is_at_home,
    leads_aside,
    leads_to_category,
    leads_to_stranger,
    lists_the_same,
    will_pass_on,
)
from brokenly.rules.verdicts.meant import is_for_one_product, meant_for, meant_on_shop, product_in_cart
from brokenly.rules.verdicts.programmes import network_stopped_at, stop_reason
from brokenly.rules.verdicts.reasons import verdict_for

# 402 asks crawlers to pay. 412, 418 and codes that HTTP does not define are how shops turn robots away.
_REFUSALS = {401, 402, 403, 405, 406, 412, 418, 451, 999} | (set(range(400, 500)) - set(HTTPStatus))
# A shop that has not paid its platform answers 402 as well, to everyone.
_FROZEN_SHOP = re.compile(
    r"\b(?:store|shop|boutique|tienda|negozio|loja|winkel)\b[^.]{0,30}"
    r"(?:unavailable|not available|nicht verfügbar|disponib|disponível|niet beschikbaar)|unavailable shop",
    re.IGNORECASE,
)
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


def judge(trace: Trace, classifier: Classifier, showed_product: bool = False) -> Verdict:
    """`showed_product`: an earlier check of the link ended on a product's page."""
    landing = trace.landing or Landing()
    meant = meant_for(trace, classifier)
    reason = (
        (trace.settled if isinstance(trace, SettledTrace) else None)
        or _before_any_page(trace, landing, meant)
        or stop_reason(trace, landing, meant, classifier)
        or _unknown_in_cart(trace, landing)
        or _missing_page(trace, landing, meant)
        or _other_page(trace, landing, meant or meant_on_shop(trace, classifier), classifier, showed_product)
        or _page_itself(trace.last.url, landing, meant)
    )
    notes = [_NOTES[reason]] if reason in _NOTES else []
    if notes and landing.ships_to:
        notes.append(f"Amazon took the checker's location to be: {landing.ships_to}.")
    if isinstance(trace, SettledTrace) and trace.borrowed:
        notes.append("The product's page had just been read for another site, and was not fetched again.")
    network = network_stopped_at(trace.last.url) if reason == "programme_closed" else None
    return verdict_for(reason, trace.hops, notes=notes, network=network.name if network else "the network")


def _before_any_page(trace: Trace, landing: Landing, meant: str | None) -> str | None:
    """Failures, walls and refusals, which hide whatever the page would have said."""
    url, status = trace.last.url, trace.last.status
    amazon = amazon_store(url) is not None
    if _sent_to_domain_sale(trace, meant):
        return "parked_domain"
    unexpected = _diverted(trace, meant) and not landing.shows_product and landing.stock is None
    if landing.wall == WAITING_ROOM or (unexpected and kinds.is_waiting_room(url)):
        return "waiting_room"
    if landing.wall or (amazon and status in (500, 503)) or (unexpected and kinds.is_robot_check(url)):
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
    if landing.parked or (status == 402 and _FROZEN_SHOP.search(f"{landing.title} {landing.excerpt}")):
        return "parked_domain"
    if status in _REFUSALS or (amazon and status >= 500):
        return "refused"
    if landing.bars_country:
        return "barred_country"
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
        return not kinds.is_domain_sale(meant) and kinds.shop_of(meant) != kinds.shop_of(trace.last.url)
    return any(
        not kinds.is_domain_sale(before.url) and kinds.shop_of(before.url) in path_of(after.url)
        for before, after in pairwise(trace.hops)
    )


def _unknown_in_cart(trace: Trace, landing: Landing) -> str | None:
    """A shop that shows no product for a number may only not answer such questions."""
    product = product_in_cart(trace)
    found = landing.shows_product or landing.stock
    return Failure.MAY_ACT if product and is_look_up(product) and not found else None


def _missing_page(trace: Trace, landing: Landing, meant: str | None) -> str | None:
    url, status = trace.last.url, trace.last.status or 0
    soft = status < 400 and (landing.not_found or (kinds.is_not_found(url) and _diverted(trace, meant)))
    if (soft or status in _GONE) and _is_amazon_product(url, meant):
        return "amazon_removed"
    if status >= 400:
        return "not_found" if status in _GONE else "client_error"
    if landing.offer_ended:
        return "offer_ended"
    # A search that finds nothing says "not found" too, and is still a search.
    return "soft_404" if soft and not kinds.is_search(url) else None


def _other_page(
    trace: Trace, landing: Landing, meant: str | None, classifier: Classifier, showed_product: bool
) -> str | None:
    """A page that works, but is not the one that readers were promised."""
    if landing.is_shut:
        return "closed_for_now"
    url = trace.last.url
    diverted = _diverted(trace, meant)
    unexpected = diverted and landing.stock is None
    gate = landing.gate or (kinds.gate_at(url) if unexpected else None)
    if gate and not (meant and kinds.gate_at(meant) is gate):
        return _GATES[gate]
    if unexpected and landing.is_brief and kinds.is_notice(url):
        return "other_page"
    if not meant:
        return _end_of_opaque_link(trace, landing, classifier, showed_product)
    if kinds.is_homepage(url):
        if will_pass_on(meant, url):
            return "other_page"
        lost = not is_at_home(meant, url, landing)
        return _homepage_reason(url) if lost else _dead_short_link(trace, classifier)
    if kinds.is_search(meant) or lists_the_same(meant, landing):
        return None
    if (diverted and kinds.is_search(url)) or (
        landing.search_results and (diverted or kinds.is_product(meant))
    ):
        return "search_results"
    if diverted and leads_to_category(meant, url, landing):
        return "category"
    if diverted and leads_aside(meant, url, landing):
        return "other_page"
    stated = meant != trace.hops[0].url and any(classifier.classify(hop.url) for hop in trace.hops[:-1])
    return "other_site" if leads_to_stranger(meant, url, landing, stated) else None


def _end_of_opaque_link(
    trace: Trace, landing: Landing, classifier: Classifier, showed_product: bool
) -> str | None:
    url = trace.last.url
    if not is_for_one_product(trace, showed_product, classifier) or landing.shows_product:
        return _dead_short_link(trace, classifier) if kinds.is_homepage(url) else None
    if kinds.is_homepage(url):
        return _homepage_reason(url)
    if kinds.is_search(url):
        return "search_results"
    return "category" if landing.listing and kinds.is_category(url) else None


def _homepage_reason(url: str) -> str:
    return "locale_homepage" if kinds.has_locale(url) else "homepage"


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


def _dead_short_link(trace: Trace, classifier: Classifier) -> str | None:
    """For a chain that ends on a homepage, as Amazon's dead short links do."""
    if not amazon_store(trace.last.url) or any(amazon_tag(hop.url) for hop in trace.hops):
        return None
    links = (classifier.classify(hop.url) for hop in trace.hops)
    was_short = any(link and link.route is Route.SHORT and link.network == "amazon" for link in links)
    return "short_link_homepage" if was_short else None
