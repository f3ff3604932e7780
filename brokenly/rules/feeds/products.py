"""From a feed's file to its products, or to the feeds that it lists."""

import html
import io
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import IO

from w3lib.encoding import html_encoding

from brokenly.model.errors import InvalidInput
from brokenly.model.feeds import FeedProduct, ListedFeed
from brokenly.rules.feeds.addresses import Addresses, network_product
from brokenly.rules.feeds.columns import FEED_LIST, Cells, FeedColumns, plain
from brokenly.rules.feeds.dates import moment_in
from brokenly.rules.feeds.delimited import (
    Record,
    delimited_records,
    headings_in,
    lines_of,
    no_column,
    rows_under,
)
from brokenly.rules.feeds.nested import json_records, xml_records
from brokenly.rules.feeds.stock import in_stock
from brokenly.rules.feeds.unpacking import documents_in
from brokenly.rules.naming import first_few
from brokenly.rules.urls.page_kinds import shop_of
from brokenly.rules.urls.urls import is_web, origin_of

MAX_ROWS = 2_000_000
MAX_LISTED = 1000
_MOST_SHOPS = 2000
_ROWS_TO_FIND_A_PRODUCT = 10_000
_TOO_MANY_TO_ALL_BE_SOLD_OUT = 100
_WEB_PAGE = re.compile(r"<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_TAG = re.compile(r"</?[a-z]+(?: [^<>]*)?/?>", re.IGNORECASE)
_NUMBER_MARKS = re.compile(r"[.,]00?$|[\s.,'-]")
_shop_at = lru_cache(maxsize=4096)(shop_of)


class FeedReader:
    """Gives a file's products once through, and then knows what it held."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._addresses = file, Addresses()
        self._columns: FeedColumns | None = None
        self._stock: Counter[bool | None] = Counter()
        self._shops: Counter[str] = Counter()
        self._shop_names: set[str] = set()
        self.products = self.skipped = 0
        self.written: dict[str, datetime] = {}  # by shop, the newest time that its rows state

    @property
    def format(self) -> str:
        return self._columns.format if self._columns else ""

    @property
    def shops(self) -> list[str]:
        return [shop for shop, _ in self._shops.most_common() if shop]

    @property
    def name(self) -> str:
        if len(self._shop_names) == 1:
            return next(iter(self._shop_names))
        return first_few(self.shops, 1)

    @property
    def with_stock(self) -> int:
        """A shop that leaves the column unfilled can seem to have sold out of everything."""
        is_unfilled = not self._stock[True] and self._stock[False] >= _TOO_MANY_TO_ALL_BE_SOLD_OUT
        return 0 if is_unfilled else self._stock[True] + self._stock[False]

    def __iter__(self) -> Iterator[FeedProduct]:
        for columns, cells in _records_in(self._file):
            # In XML and JSON each row has its own names, and the first may lack one.
            if not self._columns or (self._columns.missing and (not columns.missing or not self.products)):
                self._columns = columns
            if cells and (product := self._product(cells)):
                self._count(product, cells)
                yield product
            else:
                self.skipped += 1
                if not self.products and self.skipped > _ROWS_TO_FIND_A_PRODUCT:
                    break
            if self.products + self.skipped > MAX_ROWS:
                raise InvalidInput(
                    f"The feed has over {MAX_ROWS:,} rows. Split it by shop or category.", "file"
                )
        if self._columns and self._columns.missing:
            raise no_column(self._columns)
        if not self.products:
            cause = (
                "No row of the feed has a product's web address." if self.skipped else "The feed is empty."
            )
            raise InvalidInput(cause, "file")

    def _product(self, cells: Cells) -> FeedProduct | None:
        url, tracking_url = self._addresses.of(cells.url, cells.link)
        if not (url or tracking_url):
            return None
        product_id = tracking_url and network_product(tracking_url)
        has_currency = not cells.price or cells.currency in cells.price
        return FeedProduct(
            title=_text(cells.title),
            url=url,
            tracking_url=tracking_url,
            product_id=product_id or (cells.awin_id and f"Awin|{cells.awin_id[:30]}"),
            in_stock=in_stock(cells.stock[:60], cells.flag[:60], cells.quantity[:60], cells.for_sale[:60]),
            brand=_text(cells.brand),
            gtin=_barcode(cells.gtin),
            mpn=cells.mpn[:100],
            sku=cells.sku[:100],
            category=_text(cells.category),
            price=(cells.price if has_currency else f"{cells.price} {cells.currency}")[:40],
        )

    def _count(self, product: FeedProduct, cells: Cells) -> None:
        self.products += 1
        self._stock[product.in_stock] += 1
        shop = _shop_at(origin_of(product.url))
        if shop in self._shops or len(self._shops) < _MOST_SHOPS:
            self._shops[shop] += 1
            if cells.updated and (moment := moment_in(cells.updated[:50])):
                self.written[shop] = max(moment, self.written.get(shop, moment))
        if cells.shop and len(self._shop_names) < 2:
            self._shop_names.add(_text(cells.shop)[:100])


def feeds_listed_in(file: IO[bytes]) -> list[ListedFeed] | None:
    """Those of joined shops, if this is Awin's list of feeds."""
    document = next(documents_in(file), None)
    start, encoding = _start_of(document) if document else ("", "")
    separator, above, headings = headings_in(start)
    names = list(map(plain, headings))
    if not document or plain(FEED_LIST["status"]) not in names or plain(FEED_LIST["id"]) not in names:
        return None
    if plain(FEED_LIST["url"]) not in names:
        raise InvalidInput(f"The list of feeds has no column {FEED_LIST['url']}.", "file")
    lines, listed = lines_of(io.TextIOWrapper(document, encoding, "replace")), {}
    for _ in range(above):
        next(lines)
    for row in rows_under(headings, separator, lines):
        cells = dict(zip(names, map(str.strip, row), strict=False))
        entry = {field: cells.get(plain(name), "") for field, name in FEED_LIST.items()}
        if entry["status"].lower() in ("active", "joined") and is_web(entry["url"]):
            listed_as = f"{entry['shop_id']}/{entry['id']}"[:100]
            name = _text(entry["shop"])[:100] or f"Awin feed {entry['id'][:20]}"
            listed[listed_as] = ListedFeed(listed_as, name, entry["url"], moment_in(entry["imported"][:50]))
        if len(listed) > MAX_LISTED:
            raise InvalidInput(f"The list has over {MAX_LISTED:,} joined feeds. Add those you need.", "file")
    if not listed:
        raise InvalidInput("The list has no feed of a shop whose programme you have joined.", "file")
    return list(listed.values())


def _records_in(file: IO[bytes]) -> Iterator[Record]:
    for document in documents_in(file):
        start, encoding = _start_of(document)
        first = start.lstrip()[:1]
        if _WEB_PAGE.match(start.lstrip()):
            raise InvalidInput("This is a web page, not a feed. Use the feed's download address.", "file")
        if first == "<":
            yield from xml_records(document)
        elif "\0\0" in start[:1000] or start.startswith("%PDF"):
            raise InvalidInput("This is not a feed in CSV, XML or JSON Lines.", "file")
        elif first:
            lines = lines_of(io.TextIOWrapper(document, encoding, "replace"))
            yield from json_records(lines) if first in "{[" else delimited_records(start, lines)


def _start_of(document: io.BufferedReader) -> tuple[str, str]:
    """Its first block as text, and its encoding. A start in plain ASCII is taken for UTF-8."""
    block = document.peek()
    sample = block.rpartition(b"\n")[0] or block
    encoding = html_encoding(None, sample.replace(b"<", b" ") + "é".encode() * sample.isascii())
    encoding = {"utf-8": "utf-8-sig", "utf-16-le": "utf-16", "utf-16-be": "utf-16"}.get(encoding, encoding)
    return io.TextIOWrapper(io.BytesIO(block), encoding, "replace").read(), encoding


def _barcode(value: str) -> str:
    """A spreadsheet may have written it as a number. In the form 4.01E+12 it is lost."""
    digits = value if value.isdecimal() else _NUMBER_MARKS.sub("", value[:30])
    return digits if digits.isdecimal() and len(digits) <= 14 else ""


def _text(value: str) -> str:
    value = _TAG.sub("", value[:500]) if "<" in value else value[:500]
    value = html.unescape(value) if ";" in value else value
    return value if value.isprintable() else " ".join(value.split())
