"""What a link points at, however it is spelt: one destination, reached through one programme."""

import re

from brokenly.model.links import AffiliateLink, Route
from brokenly.rules.affiliate.classifier import TABLE_ONLY
from brokenly.rules.affiliate.cloaks import has_cloak_prefix
from brokenly.rules.affiliate.networks import SHORT_HOSTS
from brokenly.rules.amazon.urls import amazon_product
from brokenly.rules.urls.canonical import without_tracking
from brokenly.rules.urls.mistyped import corrected
from brokenly.rules.urls.parameters import pairs_in, with_plain_ampersands, without_parameters
from brokenly.rules.urls.urls import host_of, path_of, query_of

_SUB_ID = re.compile(
    r"(?:aff_?|asc)?sub_?(?:id|tag)_?\d?|(?:aff_?)?sub\d|aff_?(?:sub|track)|click_?(?:ref|id)\d?|sharedid|xcust"
)
# On a shop these may name a product. After a cloak's slug or a short link's code they only label the click.
_LABEL = re.compile(
    r"[stu]id|[su]\d|sub|src|source|ref|referr?er|from|via|track(?:ing)?(?:_?id)?|campaign|chan(?:nel)?|label"
    r"|pos(?:ition)?|placement|loc(?:ation)?|post(?:_?id)?|custom_?id|epi\d?|session(?:_?id)?|ts|time(?:stamp)?"
    r"|nonce|rand(?:om)?|cb|_|s|t|xid|click|visit(?:or)?(?:_?id)?|ctc|fobs|pubref|cuid|aff_?click_?id"
)
_ONLY_A_SCRIPT = re.compile(r"/(?:\w+\.php|go|goto|out|redirect|link)?/?")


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


def _key_of(link: AffiliateLink) -> str:
    if link.route is Route.AMAZON or not link.destination:
        return _page_key(link.destination or link.without_ids or link.url)
    beyond = _key_of(link.inner) if link.inner else _page_key(link.destination)
    return "|".join((link.network or "", *link.deal, beyond))


def _page_key(url: str, has_code: bool = False) -> str:
    if product := amazon_product(url):
        return product.url
    names = (name.lower() for name, _ in pairs_in(query_of(with_plain_ampersands(url))))
    labels = {name for name in names if _SUB_ID.fullmatch(name) or (has_code and _LABEL.fullmatch(name))}
    return without_tracking(without_parameters(url, labels))
