"""What a response says about itself. Whatever the bytes, nothing here raises."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

from lxml.etree import LxmlError

from brokenly.model.trace import UNKNOWN_FORWARD, Landing
from brokenly.rules.affiliate.networks import network_at
from brokenly.rules.amazon import page as amazon_page
from brokenly.rules.amazon.urls import amazon_store
from brokenly.rules.html.content_type import is_markup
from brokenly.rules.html.page import LONGEST_TEXT, HtmlPage
from brokenly.rules.landing import soft404, stock, walls
from brokenly.rules.landing.content import OwnContent
from brokenly.rules.landing.ended_offers import has_ended
from brokenly.rules.landing.forwards import forward_of, may_forward, refresh_of
from brokenly.rules.landing.parking import is_parked
from brokenly.rules.landing.substance import substance_of
from brokenly.rules.urls.page_kinds import is_product

_EXCERPT = 300
_LONGEST_NAME = 200
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\ud800-\udfff\ufeff]")
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_MERE_DATA = re.compile(r"\s*(?:text/plain|application/(?:\w+\+)?json)", re.IGNORECASE)
UNREADABLE = (ValueError, RecursionError, LxmlError)  # a parser can give up


def landing_page(url: str, headers: Mapping[str, str], body: bytes) -> HtmlPage:
    selectors = amazon_page.SELECTORS if amazon_store(url) else stock.SELECTORS
    return HtmlPage(body, headers.get("content-type", ""), selectors)


def read_landing(
    url: str, status: int, headers: Mapping[str, str], body: bytes | HtmlPage, complete: bool
) -> Landing:
    """`body` is inflated but undecoded; `complete` is False if its download was stopped."""
    page = body if isinstance(body, HtmlPage) else landing_page(url, headers, body)
    landing = _read(
        status, headers, page, lambda page: _read_destination(page, url, status, headers, complete)
    )
    if _is_success(status) and _MERE_DATA.match(headers.get("content-type", "")) and is_product(url):
        return replace(landing, unreadable=not landing.forward)
    name = " ".join(_UNPRINTABLE.sub(" ", landing.product).split())
    return replace(landing, product=name[:_LONGEST_NAME].rstrip())


def read_site_page(url: str, status: int, headers: Mapping[str, str], page: HtmlPage) -> Landing:
    """The part of `read_landing` that applies to the publisher's own pages."""
    return _read(
        status, headers, page, lambda page: _read_page(page, url, status, headers, soft404.is_missing_post)
    )


def _read(
    status: int, headers: Mapping[str, str], page: HtmlPage, reader: Callable[[HtmlPage], Landing]
) -> Landing:
    if wall := walls.wall_in_headers(status, headers):
        return Landing(wall=wall)
    if not is_markup(headers.get("content-type", "")):
        return Landing(forward=reader(HtmlPage(b"")).forward if "refresh" in headers else None)
    start = page.markup[:1024]
    if len(_CONTROL_BYTES.findall(start)) * 20 > len(start):
        return Landing(unreadable=_is_success(status))
    try:
        landing = reader(page)
    except UNREADABLE:
        return Landing(unreadable=_is_success(status))
    if _is_success(status) and not landing.forward and (not page.markup or page.markup.isspace()):
        return Landing(unreadable=True)
    return landing


def _is_success(status: int) -> bool:
    return 200 <= status < 300


def _excerpt(page: HtmlPage) -> str:
    return page.text[:_EXCERPT] if page.says_less_than(LONGEST_TEXT) else ""


def _read_page(
    page: HtmlPage,
    url: str,
    status: int,
    headers: Mapping[str, str],
    is_missing: Callable[[HtmlPage], bool],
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
    page: HtmlPage, url: str, status: int, headers: Mapping[str, str], complete: bool
) -> Landing:
    shown, own = stock.ShownProduct(), cache(lambda: OwnContent(page, url))
    if amazon_store(url):
        if product := amazon_page.read_product(page, url, complete):
            return product
        if amazon_page.has_search_results(page):
            return Landing(title=page.title, search_results=True)
        if amazon_page.is_dog_404(page):
            return Landing(title=page.title, excerpt=_excerpt(page), not_found=True)
    elif _is_success(status) and not soft404.declares_404(page):
        shown = stock.read_product(page, url, own)
        if shown.is_missing:
            return Landing(title=page.title, not_found=True)
        # A page with a product on offer is no interstitial, but a domain for sale has a cart button too.
        if shown.has_data or (shown.stock and not is_parked(page, url)):
            return _with_product(Landing(title=page.title, forward=refresh_of(page, url, headers)), shown)
    landing = _read_page(
        page, url, status, headers, lambda _: not shown.is_product and soft404.is_soft_404(own())
    )
    if not (landing.wall or landing.forward) and walls.bars_country(page):
        return replace(landing, bars_country=True)
    if landing.wall or landing.parked or landing.not_found or landing.forward:
        return landing
    if _is_success(status) and not shown.stock and has_ended(page):
        return replace(landing, offer_ended=True)
    gate = walls.gate_of(page, url)
    if network_at(url) and _is_success(status) and may_forward(page):
        landing = replace(landing, forward=UNKNOWN_FORWARD)
    landing = replace(landing, gate=gate) if gate else _with_product(landing, shown)
    if not _is_success(status):
        return landing
    fullness, listing, likeness = substance_of(own())
    landing = replace(landing, fullness=fullness, listing=listing and not shown.is_product, likeness=likeness)
    is_unread = (not complete or page.is_cut) and not gate
    return replace(landing, unreadable=is_unread, is_shut=walls.is_shut(page, landing.is_brief))


def _with_product(landing: Landing, shown: stock.ShownProduct) -> Landing:
    return replace(
        landing,
        product=shown.name,
        identity=shown.identity,
        shows_product=shown.is_product,
        stock=shown.stock,
        variant_in_stock=shown.variant_in_stock,
    )
