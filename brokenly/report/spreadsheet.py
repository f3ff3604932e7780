"""CSV that a spreadsheet opens correctly, with no cell taken for a formula."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from operator import itemgetter
from types import NoneType
from typing import Any

from brokenly.report.wording import printable

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_LONGEST_CELL = 32_000  # Excel breaks a row at 32,767 characters
_ROWS_A_PIECE = 100


def to_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8 + _lines([columns])  # without the mark, Excel does not read UTF-8
    rows = iter(rows)
    while some := list(islice(rows, _ROWS_A_PIECE)):
        yield _lines(zip(*map(_column, zip(*some, strict=True)), strict=True))


def _lines(rows: Iterable[Sequence[object]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue().encode()


def _column(values: Sequence[Any]) -> Iterable[object]:
    """Most columns need nothing done, which is far quicker to see of many cells together."""
    kinds = set(map(type, values)) - {NoneType}
    if all(issubclass(kind, str) for kind in kinds):
        texts = list(filter(None, values))
        starts = set(map(itemgetter(0), texts))
        fits = max(map(len, texts), default=0) <= _LONGEST_CELL
        if fits and "".join(texts).isprintable() and starts.isdisjoint((" ", *_FORMULA_STARTS)):
            return values
    return values if kinds == {int} else map(_cell, values)


def _cell(value: object) -> object:
    if isinstance(value, str):
        text = printable(value if len(value) <= _LONGEST_CELL else f"{value[:_LONGEST_CELL]}…")
        return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
    return value.isoformat(" ", "seconds")[:19] if isinstance(value, datetime) else value  # with no zone
