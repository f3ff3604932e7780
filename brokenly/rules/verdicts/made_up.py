"""A page that shows next to nothing is compared with its shop's answer to an address that cannot exist."""

import re

from brokenly.model.trace import MADE_UP_MARK, Fullness, Landing, Trace
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.affiliate.cloaks import may_act
from brokenly.rules.affiliate.networks import network_at
from brokenly.rules.amazon.urls import amazon_store
from brokenly.rules.landing.substance import are_alike
from brokenly.rules.urls import page_kinds as kinds
from brokenly.rules.urls.carts import fills_cart
from brokenly.rules.urls.parameter_names import SHOP_PAGE_KEYS
from brokenly.rules.urls.parameters import parameters_of
from brokenly.rules.urls.urls import origin_of, path_of
from brokenly.rules.verdicts.detours import belies_its_address

# A locale and one plain folder. Any more may name the product, and many shops ignore what follows that.
_FOLDER = re.compile(r"/(?:[a-z]{2}(?:[-_][a-z]{2})?/)?(?:[a-z]+/)?(?=.)", re.IGNORECASE)
_EXTENSION = re.compile(r"\.(?:s?html?|php|aspx?|jsp)$")
_SAYS_404 = re.compile(r"(?<![\w(#$€£.,/-])404(?![ ).,-]*\d|\w)")  # and no price or telephone number


def needs_evidence(trace: Trace, classifier: Classifier) -> bool:
    """Whether it ends on a deep page of a shop with no sign of a product, or of the content promised."""
    url, landing = trace.last.url, trace.landing
    if not landing or landing.shows_product or landing.fullness is None:
        return False
    if (landing.listing or landing.fullness is Fullness.FULL) and not belies_its_address(url, landing):
        return False
    is_shallow = kinds.is_homepage(url) or kinds.is_search(url) or kinds.gate_at(url)
    link = classifier.classify(url)
    passes_on = network_at(url) or (link and link.destination is None)
    return not (is_shallow or passes_on or amazon_store(url) or landing.gate)


def made_up_beside(page: str, number: int) -> str:
    """It has none of the page's query, and so no tag."""
    path, name = path_of(page), f"{MADE_UP_MARK}{number}"
    keys = sorted(SHOP_PAGE_KEYS.intersection(parameters_of(page)))
    if keys and kinds.is_named_by_query(page):
        return f"{origin_of(page)}{path}?" + "&".join(f"{key}={name}" for key in keys)
    folder, extension = _FOLDER.match(path), _EXTENSION.search(path)
    ending = extension[0] if extension else "/" if path.endswith("/") else ""
    return f"{origin_of(page)}{folder[0] if folder else '/'}{name}{ending}"


def may_ask_for(url: str, made_up: str, classifier: Classifier) -> bool:
    """Redirects are followed only while they tidy the address. Where any other leads is answer enough."""
    stays = MADE_UP_MARK in url and kinds.shop_of(url) == kinds.shop_of(made_up)
    return stays and not (
        classifier.classify(url) or kinds.is_referral(url) or may_act(url) or fills_cart(url)
    )


def reason_by_made_up(trace: Trace, answer: Trace) -> str | None:
    """None if the page may be taken to exist."""
    landing, other = trace.landing or Landing(), answer.landing or Landing()
    is_shell = landing.fullness is Fullness.SHELL
    says_404 = _SAYS_404.search(f"{landing.title} {landing.excerpt}")
    if tells_nothing(answer):
        return "empty_shell" if is_shell else "unreadable" if says_404 else None
    if answer.last.requested:
        same = are_alike(landing.likeness, other.likeness)
    else:
        same = _was_sent_to(trace, answer.last.url)
    if not same:
        return None
    if is_shell:
        return "empty_shell"
    return "soft_404" if says_404 else "like_missing"


def tells_nothing(answer: Trace) -> bool:
    """A failure or a refusal says nothing of the address. Some shops give 500 for a product they lack."""
    if answer.failure or (answer.landing and answer.landing.wall):
        return True
    status = answer.last.status or 0
    return answer.last.requested and not (200 <= status < 300 or status in (400, 404, 410, 500))


def _was_sent_to(trace: Trace, url: str) -> bool:
    """Whether the shop itself turned the link from another of its pages to this one."""
    at_shop = [hop.url for hop in trace.hops if kinds.shop_of(hop.url) == kinds.shop_of(url)]
    pages = [kinds.landing_key(page) for page in at_shop if not kinds.is_referral(page)]
    return kinds.landing_key(url) in pages and pages[0] != kinds.landing_key(url)
