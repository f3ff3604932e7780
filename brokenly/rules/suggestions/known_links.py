"""A site's link as its last check left it, and what that says about replacing it or offering it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from brokenly.model.feeds import FeedMatch
from brokenly.model.links import AffiliateLink
from brokenly.model.suggestions import Candidate, Origin
from brokenly.model.verdict import AuditWarning
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.affiliate.networks import network_at
from brokenly.rules.amazon.urls import amazon_product
from brokenly.rules.feeds.addresses import network_product, page_at
from brokenly.rules.feeds.verdict import Sought
from brokenly.rules.suggestions.wanted import Clues, wanted_by
from brokenly.rules.urls.page_kinds import is_homepage, is_search, shop_of

_HARMLESS = frozenset({AuditWarning.MISSING_SPONSORED, AuditWarning.LONG_CHAIN})
_FAILS_BEFORE_THE_SHOP = frozenset(
    {"programme_closed", "short_link_dead", "short_link_homepage", "cloak_lost", "mistyped", "retired_widget"}
)


@dataclass(frozen=True, slots=True, kw_only=True)
class KnownLink:
    target_id: int
    url: str
    reason: str
    destination: str | None = None
    shop: str | None = None
    programme: str | None = None
    hops: tuple[str, ...] = ()
    warnings: frozenset[AuditWarning] = frozenset()
    anchor_texts: str = ""
    variant_url: str | None = None
    product: str = ""
    brand: str = ""
    gtin: str = ""
    mpn: str = ""

    @property
    def page(self) -> str:
        """The shop's page that it is meant for. Empty if that is hidden."""
        return self.destination or next((url for url in self.hops if shop_of(url) == self.shop), "")

    @property
    def pays(self) -> bool:
        return self.warnings <= _HARMLESS

    @property
    def failed_at_the_shop(self) -> bool:
        return self.reason not in _FAILS_BEFORE_THE_SHOP and not any(map(network_at, self.hops[-1:]))

    def paying(self, classifier: Classifier) -> AffiliateLink | None:
        """Itself, or the affiliate link behind its cloak."""
        links = map(classifier.classify, (self.url, *self.hops))
        return next((link for link in links if link and link.affiliate), None)


def as_candidate(link: KnownLink) -> Candidate | None:
    """For one that works. None unless it pays, and leads to something with a name."""
    if not link.pays or not (page := link.page) or is_homepage(page) or is_search(page):
        return None
    name = link.product or wanted_by(Clues(anchor_texts=link.anchor_texts.splitlines(), page=page)).name
    return Candidate(Origin.SITE, name, page, link.url, link.brand, link.gtin, link.mpn) if name else None


def sought_by(link: KnownLink) -> Sought:
    product_id = next(filter(None, map(network_product, (link.url, *link.hops))), "")
    pages = (link.page,) if link.page and not is_homepage(link.page) else ()
    return Sought(pages, product_id, link.destination)


def with_own_rows(link: KnownLink, rows: Sequence[FeedMatch]) -> KnownLink:
    """One size's barcode is not the product's."""
    if not rows:
        return link
    row = rows[0].product
    is_one = all((other.product.gtin, other.product.mpn) == (row.gtin, row.mpn) for other in rows)
    named = replace(link, product=row.title, brand=row.brand)
    return replace(named, gtin=row.gtin, mpn=row.mpn) if is_one else named


def product_key(page: str) -> str:
    """Equal for the addresses of one product, or of one variant of it."""
    if product := amazon_product(page):
        return product.url
    return page_at(page).keys[0]
