"""Plain records as JSON or CSV."""

from collections.abc import Iterable
from typing import Any

import orjson

from brokenly.report.spreadsheet import to_csv


def records_as(form: str, records: list[dict[str, Any]] | dict[str, Any]) -> Iterable[bytes]:
    if form == "json":
        return [to_json(records)]
    rows = [records] if isinstance(records, dict) else records
    return to_csv(list(rows[0]) if rows else [], ([*map(_flat, row.values())] for row in rows))


def to_json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def _flat(value: Any) -> Any:
    """A list becomes one cell, with each hop as its URL."""
    many = isinstance(value, list | tuple)
    return " ".join(str(getattr(item, "url", item)) for item in value) if many else value
