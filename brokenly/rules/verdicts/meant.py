"""What a link was made for, as far as its chain shows."""

import re
from itertools import pairwise

from brokenly.model.links import Route
from brokenly.model.trace import Trace
from brokenly.rules.affiliate.classifier import Classifier, path_meant_by
from brokenly.rules.affiliate.networks import network_at
from brokenly.rules.amazon.urls import amazon_product
from brokenly.rules.urls import page_kinds as kinds
from brokenly.rules.urls.carts import fills_cart
from brokenly.rules.urls.forwarders import inside_forwarder
from brokenly.rules.urls.urls import after_origin, origin_of, path_of, query_of

# Links from the product feeds of Awin, ShareASale, Impact and CJ.
_FEED_LINK = re.compile(
    r"^/(?:pclick\.php\?(?:.*&)?p|m-pr\.cfm\?(?:.*&)?productid)=\d|[?&](?:prodsku|cjsku)=\w", re.IGNORECASE
)


def meant_for(trace: Trace, classifier: Classifier) -> str | None:
    """The page that the link was made for, where the chain shows it."""
    if product := product_in_cart(trace):
        return product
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


def meant_on_shop(trace: Trace, classifier: Classifier) -> str | None:
    """Some deep links name only a path, which is taken to be on the shop that the chain reached."""
    links = filter(None, (classifier.classify(hop.url) for hop in trace.hops[:-1]))
    path = next(filter(None, (path_meant_by(link) for link in links if link.route is Route.TRACKER)), None)
    meant = origin_of(trace.last.url) + path if path else None
    return None if meant and kinds.is_referral(meant) else meant


def _only_passes_on(url: str, classifier: Classifier) -> bool:
    if link := classifier.classify(url):
        return link.route in (Route.TRACKER, Route.SHORT)
    return kinds.is_referral(url) or bool(inside_forwarder(url))


def _is_plainly_a_page(url: str, following: str, published: bool, classifier: Classifier) -> bool:
    """As against a cloak, a vanity address or a tracker that the network table does not know."""
    if kinds.is_product(url) or kinds.is_search(url) or kinds.is_homepage(url):
        return True
    if network_at(url) or classifier.classify(following):
        return False
    if kinds.shop_of(url) != kinds.shop_of(following):
        return published and kinds.is_deep(url)
    if kinds.is_referral(following) and kinds.last_segment(following) == kinds.last_segment(url):
        return False
    gains_a_query = bool(query_of(following)) and not query_of(url) and kinds.is_homepage(following)
    slug = path_of(url).count("-") > 1
    return kinds.is_deep(url) or slug or (published and not gains_a_query)


def product_in_cart(trace: Trace) -> str | None:
    """The page that was asked for in the place of an add-to-cart address."""
    pairs = pairwise(hop.url for hop in trace.hops)
    return next((after for before, after in pairs if fills_cart(before) and not fills_cart(after)), None)


def is_for_one_product(trace: Trace, showed_product: bool, classifier: Classifier) -> bool:
    """For a link that hides its destination. A cloak's past is no guide, since its owner may repoint it."""
    published = classifier.classify(trace.hops[0].url)
    if showed_product and published and published.route is Route.TRACKER:
        return True
    return any(network_at(hop.url) and _FEED_LINK.search(after_origin(hop.url)) for hop in trace.hops[:-1])
