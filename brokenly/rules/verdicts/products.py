"""Links whose product is not simply the one on the page: Amazon shows another, or a cart holds several."""

from collections.abc import Sequence
from dataclasses import replace

from brokenly.model.trace import Trace
from brokenly.model.verdict import Availability, Status, Verdict
from brokenly.rules.amazon.urls import amazon_product

MOST_CART_PRODUCTS = 20
_WORST_FIRST = list(Status)


def shows_another_product(trace: Trace) -> bool:
    linked = next(filter(None, (amazon_product(hop.url) for hop in trace.hops)), None)
    if not linked or not trace.landing or not trace.landing.amazon_product:
        return False
    ended_at = amazon_product(trace.last.url) or linked
    return (trace.landing.asin or ended_at.asin) != linked.asin


def worst_product(judged: Sequence[tuple[Trace, Verdict]]) -> tuple[Trace, Verdict]:
    """A cart is as good as the worst of its products."""
    trace, verdict = min(judged, key=lambda pair: _standing(pair[1]))
    if len(judged) == 1:
        return trace, verdict
    wrong = [f"{one.final_url} ({one.status.label})" for _, one in judged if one.status is not Status.HEALTHY]
    count = f"the first {MOST_CART_PRODUCTS}" if len(judged) == MOST_CART_PRODUCTS else len(judged)
    note = f"This link fills a cart, and {count} products were checked."
    if wrong:
        note += f" Not healthy: {', '.join(wrong)}."
    return trace, replace(verdict, notes=(*verdict.notes, note))


def _standing(verdict: Verdict) -> tuple[int, bool]:
    return _WORST_FIRST.index(verdict.status), verdict.stock is Availability.IN_STOCK
