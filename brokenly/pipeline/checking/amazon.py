"""Amazon's products: each is looked at once in a job, by the API or else by a page with no tag."""

from brokenly.model.links import AmazonProduct
from brokenly.model.trace import Failure, Hop, Settled, SettledTrace, Trace
from brokenly.net.http.follow import follow, joined, passed_over
from brokenly.net.http.readings import LANDING
from brokenly.pipeline.checking.context import CheckContext
from brokenly.pipeline.concurrency.once import Once
from brokenly.rules.amazon.api import is_withheld
from brokenly.rules.amazon.urls import amazon_store, amazon_tag, without_tag


def untagged(url: str) -> str | None:
    """A tagged storefront URL without its tag."""
    return without_tag(url) if amazon_tag(url) else None


class AmazonProducts:
    def __init__(self, context: CheckContext) -> None:
        self._fetcher, self._api, self._siblings = context.fetcher, context.amazon, context.sibling_looks
        self._seen: Once[AmazonProduct, Trace] = Once()

    async def complete(self, halted: Trace, product: AmazonProduct) -> Trace:
        """Ends a chain that was halted at one of the product's addresses."""
        for hop in halted.hops:
            if self._api and (tag := amazon_tag(hop.url)) and amazon_store(hop.url) == product.store:
                self._api.note_tag(product.store, tag)
        if halted.last.url != product.url:
            halted = passed_over(halted, product.url)
        return joined(halted, await self._seen.get(product, lambda: self._look(product)))

    async def _look(self, product: AmazonProduct) -> Trace:
        if self._siblings and (borrowed := await self._siblings.of(product)):
            return borrowed
        if not self._api:
            return await self._read_page(product)
        finding = await self._api.look_up(product)
        if isinstance(finding, Settled):
            return SettledTrace((Hop(product.url, requested=False),), settled=finding)
        with self._api.reading_page(product.store):
            page = await self._read_page(product)
        if is_withheld(page) and (settled := await self._api.look_again(product, finding)):
            return SettledTrace(page.hops, landing=page.landing, settled=settled)
        return page

    async def _read_page(self, product: AmazonProduct) -> Trace:
        trace = await self._page(product)
        if trace.last.status == 404:  # Amazon also answers so when it is rate limiting
            second = await self._page(product)
            return trace if second.failure is Failure.BACKED_OFF else second
        return trace

    async def _page(self, product: AmazonProduct) -> Trace:
        return (await follow(self._fetcher, product.url, LANDING, instead=untagged)).trace
