"""A product's name and codes, taken while its page is good: they cannot be had once the page dies."""

from brokenly.model.trace import Landing, ProductIdentity, Trace
from brokenly.model.verdict import Status, Verdict
from brokenly.rules.html.phrases import plain, title_pieces
from brokenly.rules.urls.page_kinds import is_homepage, is_search, shop_of

_LONGEST = 200


def _own_page(trace: Trace, verdict: Verdict) -> Landing | None:
    url = trace.last.url
    is_good = verdict.status in (Status.HEALTHY, Status.OUT_OF_STOCK) or verdict.reason == "discontinued"
    return trace.landing if is_good and not (is_homepage(url) or is_search(url)) else None


def product_identity(trace: Trace, verdict: Verdict) -> ProductIdentity | None:
    landing = _own_page(trace, verdict)
    return landing.identity if landing and landing.identity != ProductIdentity() else None


def product_name(trace: Trace, verdict: Verdict) -> str:
    """Empty unless this was the product's own page."""
    if not (landing := _own_page(trace, verdict)):
        return ""
    if landing.product:
        return landing.product
    shop = plain(shop_of(trace.last.url).partition(".")[0]).replace(" ", "")
    names = (piece for piece in title_pieces(landing.title) if not _is_only_the_shop(piece, shop))
    return next(names, "")[:_LONGEST]


def _is_only_the_shop(piece: str, shop: str) -> bool:
    squeezed = plain(piece).replace(" ", "")
    return squeezed in shop or (shop in squeezed and len(squeezed) - len(shop) <= len("store"))
