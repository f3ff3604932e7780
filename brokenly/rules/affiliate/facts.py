"""What is worth storing about whose link it is and where it goes."""

from brokenly.model.findings import LinkFacts
from brokenly.model.links import AffiliateLink, Route
from brokenly.rules.affiliate.audit import id_scope
from brokenly.rules.amazon.urls import amazon_product
from brokenly.rules.urls.page_kinds import shop_of


def facts_of(url: str, link: AffiliateLink | None) -> LinkFacts:
    if link and link.route is Route.SHORT:
        return LinkFacts(link.network)
    if link:
        shop = shop_of(link.destination) if link.destination else None
        programme = None if link.route is Route.AMAZON else link.programme
        return LinkFacts(link.network, link.destination, shop, programme, id_scope(link), link.publisher_id)
    if product := amazon_product(url):
        return LinkFacts("amazon", url, product.store, id_scope=product.store)
    return LinkFacts(shop=shop_of(url))
