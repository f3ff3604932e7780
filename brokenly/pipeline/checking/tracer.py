"""Follows links with as few affiliate clicks as the job allows."""

from dataclasses import replace

from brokenly.model.jobs import Clicks
from brokenly.model.links import AffiliateLink, Route
from brokenly.model.trace import Failure, Hop, Trace
from brokenly.net.http.follow import follow, joined, passed_over
from brokenly.net.http.readings import LANDING
from brokenly.pipeline.checking.amazon import AmazonProducts, untagged
from brokenly.pipeline.checking.context import CheckContext
from brokenly.rules.affiliate.cloaks import may_act
from brokenly.rules.amazon.urls import amazon_product
from brokenly.rules.urls.carts import cart_products, fills_cart
from brokenly.rules.urls.forwarders import inside_forwarder
from brokenly.rules.verdicts.products import MOST_CART_PRODUCTS


def halted_at(url: str) -> Trace:
    return Trace((Hop(url, requested=False),))


def is_halted(trace: Trace) -> bool:
    return not trace.last.requested and not trace.failure


class Tracer:
    def __init__(self, context: CheckContext) -> None:
        self._fetcher, self._classifier, self._own = context.fetcher, context.classifier, context.own
        self._clicks, self._is_own = context.options.clicks, context.is_own
        self._amazon = AmazonProducts(context)

    def affiliate_at(self, url: str) -> AffiliateLink | None:
        """The link, if it is an affiliate one as it stands. On the site's own host it can only be a cloak."""
        link = self._classifier.classify(url)
        return link if link and link.affiliate and not self._is_own(url) else None

    def halted_before(self, trace: Trace) -> AffiliateLink | None:
        """The affiliate link that a chain has reached, and not requested."""
        return self.affiliate_at(trace.last.url) if is_halted(trace) else None

    async def resolve(self, url: str) -> Trace:
        """Follows short links and cloaks, and halts before the first affiliate link or Amazon product."""

        def halts(to: str) -> bool:
            return bool(self.affiliate_at(to) or amazon_product(to) or fills_cart(to) or self._barrier(to))

        await self._learn_crawl_delay(url)
        if halts(url):
            return self._barred(halted_at(url))
        visit = await follow(self._fetcher, url, LANDING, instead=inside_forwarder, stop_before=halts)
        return self._barred(visit.trace)

    async def finish(self, trace: Trace, click: bool) -> list[Trace]:
        """Takes a halted chain to its end: through the network if `click`, else around it where it can.

        One that would fill a cart has an end for each product in it.
        """
        trace = await self._to_page_or_cart(trace, click)
        if not is_halted(trace):
            return [trace]
        products = cart_products(trace.last.url)[:MOST_CART_PRODUCTS]
        ends = [await self._to_page_or_cart(passed_over(trace, product), click) for product in products]
        return [replace(end, failure=Failure.MAY_ACT) if is_halted(end) else end for end in ends or [trace]]

    async def _to_page_or_cart(self, trace: Trace, click: bool) -> Trace:
        if not is_halted(trace):
            return trace
        await self._learn_crawl_delay(trace.last.url)

        def instead(url: str) -> str | None:
            link = None if click else self.affiliate_at(url)
            beyond = link.destination if link and link.route is Route.TRACKER else None
            return untagged(url) or beyond or inside_forwarder(url)

        def halts(url: str) -> bool:
            link = self.affiliate_at(url) if self._clicks is Clicks.NONE else None
            opaque = link and not link.destination and link.route is not Route.AMAZON
            return bool(amazon_product(url) or opaque or fills_cart(url) or self._barrier(url))

        link = self.affiliate_at(trace.last.url)
        if link and link.destination and not click and link.route is not Route.AMAZON:
            trace = passed_over(trace, link.destination)
        if not halts(trace.last.url):
            visit = await follow(self._fetcher, trace.last.url, LANDING, instead=instead, stop_before=halts)
            trace = joined(trace, visit.trace)
        if not is_halted(trace):
            return trace
        if fills_cart(trace.last.url):
            return self._barred(trace)
        if product := amazon_product(trace.last.url):
            return await self._amazon.complete(trace, product)
        return replace(trace, failure=self._barrier(trace.last.url) or Failure.NOT_FOLLOWED)

    async def _learn_crawl_delay(self, url: str) -> None:
        if self._own and self._own.holds(url):
            await self._own.robots_for(url)

    def _barrier(self, url: str) -> Failure | None:
        if self._is_own(url):
            return Failure.MAY_ACT if may_act(url) or fills_cart(url) else None
        if self._clicks is Clicks.NONE:
            # A network may count a visit to its own short host.
            link = self._classifier.classify(url)
            if link and link.route is Route.SHORT and link.network not in (None, "amazon"):
                return Failure.NOT_FOLLOWED
        return None

    def _barred(self, trace: Trace) -> Trace:
        return replace(trace, failure=self._barrier(trace.last.url)) if is_halted(trace) else trace
