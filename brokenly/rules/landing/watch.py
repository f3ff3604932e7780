"""When a download may stop. A search of the bytes only says that a reading is due; the reading decides."""

import re
from collections.abc import Mapping

from brokenly.model.trace import Landing
from brokenly.rules.amazon import page as amazon_page
from brokenly.rules.amazon.urls import amazon_store
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.landing.reading import UNREADABLE, landing_page, read_landing
from brokenly.rules.landing.stock import end_of_top, is_surely_buyable

_MOST_READINGS = 8  # each starts from the top, so there must be few
_OVERLAP = 100  # a marker may straddle two pieces

_FORM = b'id="addToCart"'
_BEFORE_FORM = 24_000  # the Kindle button and the no-featured-offer notice come just before it
_AFTER_ANSWER = 8_000
_AFTER_REFUSAL = 32_000
_AVAILABILITY_REACH = 320_000  # some layouts state availability this far below the buy box
_MARKER = re.compile(
    rb"""id=["']?(%b|availability|productTitle)["'\s>]""" % "|".join(sorted(amazon_page.DECIDING)).encode()
)


class LandingWatch:
    def __init__(self, url: str, status: int, headers: Mapping[str, str]) -> None:
        self._url, self._status, self._headers = url, status, headers
        self._signs = _BuyBoxSigns(url) if amazon_store(url) else _OfferSigns(url)
        self._readings = 0
        self._page: HtmlPage | None = None
        self._read_to = 0

    def settled(self, body: bytearray) -> Landing | None:
        """What the page says, once more bytes cannot change it. `body` is all that has come so far."""
        if self._readings == _MOST_READINGS or not self._signs.is_due(body):
            return None
        self._readings += 1
        try:
            page, read_to = self._page, self._signs.read_to or len(body)
            if not page or read_to != self._read_to:
                page = landing_page(self._url, self._headers, memoryview(body)[:read_to].tobytes())
                self._page, self._read_to = page, read_to
            if not self._signs.is_enough(page):
                return None
        except UNREADABLE:
            return None
        return read_landing(self._url, self._status, self._headers, page, complete=False)


class _OfferSigns:
    """A reading is due after JSON-LD that speaks of availability, once the top of the page has come."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._scanned = 0
        self._has_news = False
        self._end_of_top, self._searched = end_of_top(b""), 0
        self.read_to: int | None = None  # the start of a block that is still open, as half of one misleads

    def is_due(self, body: bytearray) -> bool:
        self._has_news |= self._has_another_block(body)
        if not self._has_news:
            return False
        self._end_of_top = min(self._end_of_top, end_of_top(body, self._searched))
        self._searched = max(0, len(body) - _OVERLAP)
        if (self.read_to or len(body)) < self._end_of_top:
            return False
        self._has_news = False
        return True

    def _has_another_block(self, body: bytearray) -> bool:
        due = False
        while True:
            marker = b"application/ld" if self.read_to is None else b"</script"
            at = body.find(marker, self._scanned)
            if at < 0:
                self._scanned = max(self._scanned, len(body) - _OVERLAP)
                return due
            due = due or (self.read_to is not None and body.find(b"vailability", self.read_to, at) >= 0)
            self.read_to, self._scanned = at if self.read_to is None else None, at + len(marker)

    def is_enough(self, page: HtmlPage) -> bool:
        # Some frameworks send the title last, and a page's bytes grow as they are turned into UTF-8.
        is_top_whole = bool(page.title) and len(page.markup) >= end_of_top(page.markup)
        return is_top_whole and is_surely_buyable(page, self._url)


class _BuyBoxSigns:
    """A reading is due a little way past the buy box's last marker. It stands if none follows far below."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._scanned = 0
        self._in_form = False
        self._due_at: int | None = None
        self._answer_at: int | None = None
        self.read_to: int | None = None

    def is_due(self, body: bytearray) -> bool:
        start, self._scanned = max(0, self._scanned - _OVERLAP), len(body)
        if not self._in_form:
            form = body.find(_FORM, start)
            if form < 0:
                return False
            self._in_form, start = True, max(0, form - _BEFORE_FORM)
        for marker in _MARKER.finditer(body, start):
            name = marker[1].decode()
            refuses = name in amazon_page.DECIDING - amazon_page.BUTTONS
            self._due_at = max(
                self._due_at or 0, marker.end() + (_AFTER_REFUSAL if refuses else _AFTER_ANSWER)
            )
            if self._answer_at is None and name in amazon_page.DECIDING:
                self._answer_at = marker.end()
        if self._answer_at is None:
            return False
        if self._due_at is None:
            return self._is_out_of_reach
        if len(body) < self._due_at:
            return False
        self._due_at, self.read_to = None, len(body)
        return True

    @property
    def _is_out_of_reach(self) -> bool:
        return self._answer_at is not None and self._scanned >= self._answer_at + _AVAILABILITY_REACH

    def is_enough(self, page: HtmlPage) -> bool:
        if not amazon_page.has_buy_box(page):  # the marker was in a script
            self._answer_at = None
            return False
        if amazon_page.seems_another_product(page, self._url):  # its family may be named further down
            return False
        return amazon_page.states_availability(page) or self._is_out_of_reach
