"""The rows of a feed in XML or JSON Lines, where a value may lie at any depth."""

import io
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import orjson
from lxml import etree

from brokenly.model.errors import InvalidInput
from brokenly.rules.feeds.columns import KNOWN_NAMES, STOCK_NAMES, FeedColumns, plain
from brokenly.rules.feeds.dates import rakuten_date
from brokenly.rules.feeds.delimited import Record
from brokenly.rules.feeds.stock import says_in_stock
from brokenly.rules.feeds.unpacking import BLOCK, CUT_SHORT

_ITEMS = [f"{{*}}{tag}" for tag in ("item", "entry", "product", "prod", "Item", "Product", "PRODUCT")]
_MOST_BYTES_IN_ITEM = 4 * 2**20
_columns_for = lru_cache(maxsize=512)(FeedColumns)


@lru_cache(maxsize=4096)
def _known_name(parent: str, name: str) -> str | None:
    return next((known for known in (plain(parent) + plain(name), plain(name)) if known in KNOWN_NAMES), None)


def _add_inner(values: dict[str, str], own: int, name: str, value: str) -> None:
    """The first `own` values are the item's own, and stand. Variants that differ in stock leave it unsaid."""
    first = values.setdefault(name, value)
    differs = first != value and name in STOCK_NAMES and says_in_stock(first) != says_in_stock(value)
    if differs and list(values).index(name) >= own:
        values[name] = ""


def _record(values: dict[str, str]) -> Record:
    columns = _columns_for(tuple(values))
    return columns, columns.cells(list(values.values()))


def xml_records(document: io.BufferedReader) -> Iterator[Record]:
    parser = etree.XMLPullParser(
        tag=[*_ITEMS, "header"], resolve_entities=False, remove_comments=True, remove_pis=True
    )
    header: dict[str, str] = {}
    unread = 0
    # Generators often put an empty line before the declaration.
    block = document.read(BLOCK).removeprefix(b"\xef\xbb\xbf").lstrip()
    try:
        while block:
            parser.feed(block)
            unread += len(block)
            for _, item in parser.read_events():
                assert isinstance(item, etree._Element)
                if item.tag == "header":  # Rakuten's
                    shop, created = item.findtext("merchantName") or "", item.findtext("createdOn") or ""
                    header = {"merchantname": shop, "lastupdated": rakuten_date(created)}
                elif len(item) and not _is_inside_item(item):
                    yield _record(_xml_values(item) | header)
                    unread = 0
                    item.clear()
                    _drop_what_precedes(item)
            if unread > _MOST_BYTES_IN_ITEM:
                raise InvalidInput("This XML has no <item>, <entry> or <product> for each product.", "file")
            block = document.read(BLOCK)
    except etree.XMLSyntaxError as error:
        raise InvalidInput(
            f"The feed's XML is faulty at line {error.lineno}. Tell the shop.", "file"
        ) from None
    try:
        parser.close()
    except etree.XMLSyntaxError:
        raise InvalidInput(CUT_SHORT, "file") from None


def _is_inside_item(element: etree._Element) -> bool:
    return any(above.tag == element.tag for above in element.iterancestors())


def _drop_what_precedes(element: etree._Element) -> None:
    while (parent := element.getparent()) is not None:
        while element.getprevious() is not None:
            del parent[0]
        element = parent


def _xml_values(item: Any) -> dict[str, str]:
    values = {name: value for key, value in item.items() if (name := _known_name("", key))}
    groups = []
    for child in item:
        if len(child):
            groups.append(child)
        elif isinstance(tag := child.tag, str) and (name := _known_name("", tag)) and not values.get(name):
            values[name] = child.text or child.get("href", "")
    own = len(values)
    for group in groups:
        tag = group.tag
        if currency := group.get("currency") or group.get("curr"):
            values.setdefault("currency", currency)
        for child in group:
            if len(child):
                groups.append(child)
            elif isinstance(child.tag, str) and (name := _known_name(tag, child.tag)):
                _add_inner(values, own, name, child.text or "")
    return values


def json_records(lines: Iterator[str]) -> Iterator[Record]:
    is_first = True
    for line in filter(str.strip, lines):
        try:
            item = orjson.loads(line)
        except orjson.JSONDecodeError:
            item = None
        if not isinstance(item, dict):
            other = "This JSON does not have one product on each line. Ask for JSON Lines, CSV or XML."
            raise InvalidInput(other if is_first else CUT_SHORT, "file")
        if item.get("error"):  # how Awin ends a download that failed half way
            raise InvalidInput("The network sent an error in the place of products. Try again later.", "file")
        is_first = False
        yield _record(_json_values(item))


def _json_values(item: dict[str, Any]) -> dict[str, str]:
    values: dict[str, str] = {}
    groups, own = [("", item)], 0
    for parent, group in groups:
        for key, given in group.items():
            for value in given if type(given) is list else (given,):
                if type(value) is dict:
                    groups.append((key, value))
                elif value is not None and (name := _known_name(parent, key)):
                    _add_inner(values, own, name, str(value).replace("\0", ""))
        own = own if parent else len(values)
    return values
