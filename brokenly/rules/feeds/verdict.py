"""What a feed may say of a link. A page that could be read always wins."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from brokenly.model.feeds import FeedMatch
from brokenly.model.trace import Failure, Trace
from brokenly.model.verdict import Status, Verdict
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.feeds.addresses import network_product, page_at
from brokenly.rules.feeds.dates import is_fresh
from brokenly.rules.landing.offers import variant_named_by
from brokenly.rules.urls import page_kinds as kinds
from brokenly.rules.urls.parameter_names import may_be_tracking
from brokenly.rules.urls.parameters import with_plain_ampersands
from brokenly.rules.verdicts.meant import meant_for
from brokenly.rules.verdicts.products import shows_another_product
from brokenly.rules.verdicts.reasons import verdict_for

_SILENT = ("ok", "choose_variant")
# A shop that does not answer at all may be down for readers too, so no failure of the network is here.
_UNREAD = (
    *("rate_limited", "sign_in_wall", "consent_wall", "barred_country", "empty_shell", "unreadable"),
    *(Failure.BACKED_OFF, Failure.NOT_FOLLOWED),
)


class Sought(NamedTuple):
    """What a link's row is known by."""

    pages: tuple[str, ...] = ()  # the likeliest first
    product_id: str = ""
    named_page: str | None = None  # the one that the link with that ID states

    @property
    def keys(self) -> list[str]:
        return [*filter(None, [self.product_id]), *(key for url in self.pages for key in page_at(url).keys)]


def sought_for(verdict: Verdict, trace: Trace, classifier: Classifier) -> Sought | None:
    """None if what the check found stands, whatever a feed says."""
    is_silent = verdict.reason in _SILENT and not (trace.landing and trace.landing.listing)
    if not (is_silent or verdict.status is Status.BLOCKED or verdict.reason in _UNREAD):
        return None
    last, meant = trace.last.url, meant_for(trace, classifier)
    last_link = classifier.classify(last)
    at_shop = not last_link or bool(last_link.destination and kinds.reaches(last, last_link.destination))
    if at_shop and (not meant or kinds.shop_of(meant) == kinds.shop_of(last)) and _is_no_product(last):
        return None  # even behind a wall, being sent there is no good sign
    landed = (last_link.destination if last_link else last) if at_shop else None
    if shows_another_product(trace):
        return Sought(tuple(filter(None, [landed])))
    pages = tuple(dict.fromkeys(url for url in (meant, landed) if url and not _is_no_product(url)))
    for hop in trace.hops:
        if product_id := network_product(with_plain_ampersands(hop.url)):
            link = classifier.classify(hop.url)
            return Sought(pages, product_id, link.destination if link else None)
    return Sought(pages) if pages else None


def with_feed(
    verdict: Verdict, sought: Sought, candidates: Sequence[FeedMatch], now: datetime
) -> tuple[Verdict, list[FeedMatch]]:
    """The verdict that the freshest feed with the product gives, and the rows that gave it; or no change."""
    fresh = [match for match in candidates if is_fresh(match.dated_at, now)]
    rows, is_exact = rows_of(sought, fresh)
    newest = max((row.dated_at for row in rows if row.product.in_stock is not None), default=None)
    rows = [row for row in rows if row.dated_at == newest]
    stock = {row.product.in_stock for row in rows}
    if stock == {False}:
        reason = "feed_out_of_stock"
    elif True in stock and is_exact:  # one size that can be bought is enough
        reason = "feed_in_stock"
    else:
        return verdict, []
    unknown = "does not state stock" if verdict.reason in _SILENT else "could not be read"
    decided = verdict_for(
        reason, verdict.hops, feed=rows[0].feed_name, date=f"{rows[0].dated_at:%Y-%m-%d}", unknown=unknown
    )
    return replace(decided, notes=verdict.notes), rows


def rows_of(sought: Sought, candidates: Sequence[FeedMatch]) -> tuple[list[FeedMatch], bool]:
    """The link's own rows. False if it names a variant, and they are for the product as a whole."""
    named = sought.named_page and page_at(sought.named_page).place
    by_id = [
        match
        for match in candidates
        if sought.product_id == match.product.product_id != ""
        # People reuse a link for another page, and leave the ID in it.
        and not (named and match.product.url and page_at(match.product.url).place != named)
    ]
    if by_id:
        return by_id, True
    for url in sought.pages:
        page, variant = page_at(url), variant_named_by(url)
        exact, general = [], []
        for match in candidates:
            row = page_at(match.product.url)
            if row.place != page.place or any(row.choices.get(n, v) != v for n, v in page.choices.items()):
                continue
            unmet = {name for name in page.choices.keys() - row.choices.keys() if not may_be_tracking(name)}
            if all(variant.get(name) == match.product.sku.lower() for name in unmet):
                exact.append(match)
            elif unmet <= variant.keys() and not variant_named_by(match.product.url):
                general.append(match)
        if exact or general:
            return exact or general, bool(exact)
    return [], False


def _is_no_product(url: str) -> bool:
    return kinds.is_homepage(url) or kinds.is_search(url)
