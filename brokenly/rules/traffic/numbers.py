"""Counts as spreadsheets write them in any country."""

import re
from collections.abc import Iterable

from brokenly.model.errors import InvalidInput
from brokenly.rules.tables.blanks import BLANKS

MAX_VIEWS = 10**12
_NUMBER = re.compile(r"[-+<~]?\d[\d\s.,'’]{0,30}(?:[%kKM]|[eE][+-]?\d+)?")
_SPACED = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?[eE]\+?\d\d?")
# By the decimal mark. India groups by twos.
_WHOLE = {
    ".": re.compile(r"(\d+|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.0+)?"),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,0+)?"),
}
_SHOWS_MARK = {
    ".": re.compile(r"[\d,]+\.(?:\d\d?|\d{4,})\s?%?|[\d.]*\.\d+\s?%|\d+(?:,\d+){2,}"),
    ",": re.compile(r"[\d.]+,(?:\d\d?|\d{4,})\s?%?|[\d,]*,\d+\s?%|\d+(?:\.\d{3}){2,}"),
}


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def decimal_mark(cells: Iterable[str], separator: str) -> str | None:
    """The one that the table's numbers show, else the one usual with its separator. None if both show."""
    shown = {mark for cell in cells if is_number(cell) for mark in ".," if _SHOWS_MARK[mark].fullmatch(cell)}
    if not shown:
        return "," if separator == ";" else "."
    return shown.pop() if len(shown) == 1 else None


def count_in(cell: str, mark: str | None, where: str) -> int:
    if cell.lower() in BLANKS:
        return 0
    text = _SPACED.sub("", cell) if len(cell) < 40 else ""
    if (doubt := _TWO_WAYS.fullmatch(text)) and mark in (doubt[1], None):
        raise InvalidInput(
            f"{where}: {cell!r} can be read two ways, as {re.sub('[.,]', '', text)} or as a decimal. "
            "Save the views as whole numbers with no thousands separator.",
            "file",
        )
    views = int(text.replace(doubt[1], "")) if doubt else _whole(text)
    if views is None or views > MAX_VIEWS:
        raise InvalidInput(
            f"{where}: {cell[:40]!r} is not a number of views. Write a whole number such as 1200, "
            "or name another views column.",
            "file",
        )
    return views


def _whole(text: str) -> int | None:
    if found := _WHOLE["."].fullmatch(text) or _WHOLE[","].fullmatch(text):
        return int(found[1].replace(",", "").replace(".", ""))
    if _SCIENTIFIC.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return int(number)
    return None
