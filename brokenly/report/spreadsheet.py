"""CSV that a spreadsheet opens correctly, with no cell taken for a formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from brokenly.report.wording import printable

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_LONGEST_CELL = 32_000  # Excel breaks a row at 32,767 characters


def to_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    buffer = io.StringIO()
    buffer.write("\ufeff")  # without it, Excel does not read UTF-8
    writer = csv.writer(buffer)
    writer.writerow(columns)
    for row in rows:
        writer.writerow(map(_cell, row))
        if buffer.tell() > 64_000:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, str):
        text = printable(value if len(value) <= _LONGEST_CELL else f"{value[:_LONGEST_CELL]}…")
        return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
    return value.isoformat(" ", "seconds")[:19] if isinstance(value, datetime) else value  # with no zone
