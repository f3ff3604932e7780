"""A product's name, taken while its page is good: it cannot be had once the page dies."""

from brokenly.model.trace import Trace
from brokenly.model.verdict import Status, Verdict
from brokenly.rules.html.phrases import plain, title_pieces
from brokenly.rules.urls.page_kinds import is_homepage, is_search, shop_of

_LONGEST = 200


def product_name(trace: Trace, verdict: Verdict) -> str:
    """Empty unless this was the product's own page."""
    url, landing = trace.last.url, trace.landing
    is_good = verdict.status in (Status.HEALTHY, Status.OUT_OF_STOCK) or verdict.reason == "discontinued"
    if not landing or not is_good or is_homepage(url) or is_search(url):
        return ""
    shop = plain(shop_of(url).partition(".")[0]).replace(" ", "")
    names = (piece for piece in title_pieces(landing.title) if not _is_only_the_shop(piece, shop))
    return landing.product or next(names, "")[:_LONGEST]


def _is_only_the_shop(piece: str, shop: str) -> bool:
    squeezed = plain(piece).replace(" ", "")
    return squeezed in shop or (shop in squeezed and len(squeezed) - len(shop) <= len("store"))
