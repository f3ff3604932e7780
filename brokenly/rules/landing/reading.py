"""What a response says about itself. Whatever the bytes, nothing here raises."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from lxml.etree import LxmlError

from brokenly.model.trace import Landing
from brokenly.rules.affiliate.networks import network_at
from brokenly.rules.amazon import page as amazon_page
from brokenly.rules.amazon.urls import amazon_store
from brokenly.rules.html.page_source import PageSource
from brokenly.rules.landing import soft404, walls
from brokenly.rules.landing.forwards import UNKNOWN_FORWARD, forward_of, may_forward
from brokenly.rules.landing.parking import is_parked
from brokenly.rules.landing.stock import OfferWatch, read_stock

_EXCERPT = 300
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
# A declared charset can name a codec that is not for text, and a parser can give up.
_UNREADABLE = (ValueError, LookupError, RecursionError, LxmlError)


def is_markup(content_type: str) -> bool:
    """Whether a body of this type is worth downloading."""
    return re.split("[;,]", content_type)[0].strip().lower() in ("", "text/html", "application/xhtml+xml")


def read_landing(url: str, status: int, headers: Mapping[str, str], body: bytes, complete: bool) -> Landing:
    """`body` is inflated but undecoded; `complete` is False if its download was stopped."""
    return _read(status, headers, body, lambda page: _read_destination(page, url, status, headers, complete))


def read_site_page(url: str, status: int, headers: Mapping[str, str], body: bytes) -> Landing:
    """The cheap part of `read_landing`, for the publisher's own pages."""
    return _read(
        status, headers, body, lambda page: _read_page(page, url, status, headers, soft404.is_missing_post)
    )


class LandingWatch:
    """Tells a download when more bytes cannot change what `read_landing` will say."""

    def __init__(self, url: str) -> None:
        self._watch = amazon_page.BuyBoxWatch() if amazon_store(url) else OfferWatch(url)

    def has_enough(self, body: bytearray) -> bool:
        """`body` is all that has come so far."""
        try:
            return self._watch.has_enough(body)
        except _UNREADABLE:
            return False


def _read(
    status: int, headers: Mapping[str, str], body: bytes, reader: Callable[[PageSource], Landing]
) -> Landing:
    if wall := walls.wall_in_headers(status, headers):
        return Landing(wall=wall)
    content_type = headers.get("content-type", "")
    if not is_markup(content_type):
        return Landing(forward=reader(PageSource(b"")).forward if "refresh" in headers else None)
    try:
        page = PageSource(bytes(body), content_type)
        start = page.body[:1024]
        if len(_CONTROL_BYTES.findall(start)) * 20 > len(start):
            return Landing(unreadable=_is_success(status))
        landing = reader(page)
    except _UNREADABLE:
        return Landing(unreadable=_is_success(status))
    if _is_success(status) and not landing.forward and (not page.body or page.body.isspace()):
        return Landing(unreadable=True)
    return landing


def _is_success(status: int) -> bool:
    return 200 <= status < 300


def _excerpt(page: PageSource) -> str:
    return page.text[:_EXCERPT] if page.is_small else ""


def _read_page(
    page: PageSource,
    url: str,
    status: int,
    headers: Mapping[str, str],
    is_missing: Callable[[PageSource], bool],
) -> Landing:
    """A page with no product on offer."""
    landing = Landing(title=page.title, excerpt=_excerpt(page))
    wall = walls.wall_in_page(page, status)
    # A wall's own refresh leads only to its challenge, but "Just a moment" also heads honest forwards.
    if wall and wall != walls.UNNAMED_WALL:
        return replace(landing, wall=wall)
    if is_parked(page, url):
        return replace(landing, parked=True)
    if is_missing(page):
        return replace(landing, not_found=True)
    forward = forward_of(page, url, headers) if _is_success(status) else None
    return replace(landing, forward=forward, wall=None if forward else wall)


def _read_destination(
    page: PageSource, url: str, status: int, headers: Mapping[str, str], complete: bool
) -> Landing:
    on_amazon = amazon_store(url) is not None
    if on_amazon:
        if product := amazon_page.read_product(page, complete):
            return product
        if amazon_page.has_search_results(page):
            return Landing(title=page.title, search_results=True)
        if amazon_page.is_dog_404(page):
            return Landing(title=page.title, excerpt=_excerpt(page), not_found=True)
    elif _is_success(status) and (stock := read_stock(page, url)) and not soft404.declares_404(page):
        forward = forward_of(page, url, headers)
        return Landing(title=page.title, stock=stock, forward=forward)
    landing = _read_page(page, url, status, headers, soft404.is_soft_404)
    if landing.wall or landing.parked or landing.not_found or landing.forward:
        return landing
    gate = walls.gate_of(page, url)
    if network_at(url) and _is_success(status) and may_forward(page):
        landing = replace(landing, forward=UNKNOWN_FORWARD)
    unreadable = not gate and _is_success(status) and (not complete or walls.is_outage(page))
    return replace(landing, gate=gate, unreadable=unreadable)
