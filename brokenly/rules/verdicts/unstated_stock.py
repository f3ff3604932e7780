"""A product's page that works is not thereby one where the product can be bought."""

from dataclasses import replace

from brokenly.model.trace import Landing, Trace
from brokenly.model.verdict import Availability, Status, Verdict
from brokenly.rules.urls.page_kinds import is_homepage, is_product, is_search

_UNSTATED = "The link works, but the page does not make clear whether the product is in stock."


def with_unstated_stock(verdict: Verdict, trace: Trace) -> Verdict:
    """The reason stays `ok`, which programs rely on. Amazon's reasons have sentences of their own."""
    url, landing = trace.last.url, trace.landing or Landing()
    if verdict.status is not Status.HEALTHY or verdict.stock is not Availability.UNKNOWN:
        return verdict
    if (
        is_homepage(url)
        or is_search(url)
        or landing.listing
        or not (landing.shows_product or is_product(url))
    ):
        return verdict
    return replace(
        verdict, stock_unstated=True, message=_UNSTATED if verdict.reason == "ok" else verdict.message
    )
