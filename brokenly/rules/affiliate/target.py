"""What a link points at, however it is spelt: one destination, reached through one programme."""

import re

from brokenly.model.links import AffiliateLink, Route
from brokenly.rules.affiliate.classifier import TABLE_ONLY
from brokenly.rules.affiliate.cloaks import has_cloak_prefix
from brokenly.rules.affiliate.labels import is_choice, is_label
from brokenly.rules.affiliate.networks import SHORT_HOSTS
from brokenly.rules.amazon.urls import amazon_product
from brokenly.rules.urls.canonical import without_tracking
from brokenly.rules.urls.mistyped import corrected
from brokenly.rules.urls.parameters import pairs_in, with_plain_ampersands, without_parameters
from brokenly.rules.urls.urls import host_of, path_of, query_of

_ONLY_A_SCRIPT = re.compile(r"/(?:\w+\.php|go|goto|out|redirect|link)?/?")
_NAMES_NO_PAGE = re.compile(
    r"(?:^|/(?:\w+\.(?:php|aspx?|cfm|cgi|jsp|do)|(?:products?|item|details?|view|show|index|watch)(?:\.html?)?"
    r"|go|goto|out|redirect|link|click))/?$",
    re.IGNORECASE,
)


def target_key(url: str) -> str:
    """Equal for links that differ only in sub-ID, click ID or publisher ID."""
    if corrected(url):
        return f"mistyped|{url}"
    link = TABLE_ONLY.classify(url)
    if link and link.affiliate:
        return _key_of(link)
    has_code = bool(link or has_cloak_prefix(url)) and not _ONLY_A_SCRIPT.fullmatch(path_of(url))
    if has_code and any(SHORT_HOSTS.at(host_of(url))):
        url = url.partition("?")[0]  # a shortener goes by its code alone
    return _page_key(url, has_code)


def is_relabelled(old: str, new: str) -> bool:
    """For a link that has taken another's place: whether only a label that we do not know has changed."""
    if old == new or corrected(old) or corrected(new):
        return False
    link = TABLE_ONLY.classify(new)
    if link and link.affiliate and not link.destination:
        return False  # the network's own parameters name the product
    (was, before), (page, after) = (_parts(target_key(url)) for url in (old, new))
    if was != page or [name for name, _ in before] != [name for name, _ in after]:
        return False
    changed = {name for name, _ in set(before) ^ set(after)}
    names_its_page = not _NAMES_NO_PAGE.search(path_of(page.rpartition("|")[2]))
    return (
        bool(changed)
        and not any(map(is_choice, changed))
        and not any("/" in value for name, value in after if name in changed)
        and (names_its_page or any(is_choice(name) for name, _ in after))
    )


def _parts(key: str) -> tuple[str, list[tuple[str, str]]]:
    page, _, query = key.partition("?")
    return page, [(name.lower(), value) for name, value in pairs_in(query)]


def _key_of(link: AffiliateLink) -> str:
    if link.route is Route.AMAZON or not link.destination:
        return _page_key(link.destination or link.without_ids or link.url)
    beyond = _key_of(link.inner) if link.inner else _page_key(link.destination)
    return "|".join((link.network or "", *link.deal, beyond))


def _page_key(url: str, has_code: bool = False) -> str:
    if product := amazon_product(url):
        return product.url
    names = (name.lower() for name, _ in pairs_in(query_of(with_plain_ampersands(url))))
    labels = {name for name in names if is_label(name, has_code)}
    return without_tracking(without_parameters(url, labels))
