"""Whether a list is a table or running text. A comma may part two cells, or belong to an address."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brokenly.rules.lists.cells import held_by
from brokenly.rules.tables.rows import Row, best_separator, first_rows

_LINK_HEADING = re.compile(
    r"(?:[\w-]{1,20} ){0,2}(?:\w{0,20}[_-]?(?:urls?|links?)|href|liens?|enlaces?)"
    r"(?: [\w(-][\w)-]{0,20}){0,2}:?",
    re.IGNORECASE,
)
_REST_OF_AN_ADDRESS = re.compile(r"\S*(?:[&?][\w.-]+=\S*|\.html?|%[0-9A-F]{2}\S*)|[\w.-]+=\S+|[\d.-]+z\S*")


class LinkedRow(NamedTuple):
    line: int
    cells: list[str]
    ends_in_link: bool


def link_columns(cells: list[str]) -> list[int]:
    """Of a row of headings."""
    return [index for index, cell in enumerate(cells) if len(cell) < 60 and _LINK_HEADING.fullmatch(cell)]


def cuts_a_link(cells: list[str]) -> bool:
    """Whether what follows a link plainly is more of it."""
    first = next((index for index, cell in enumerate(cells) if "://" in cell), len(cells))
    return any("://" not in cell and _REST_OF_AN_ADDRESS.fullmatch(cell[:300]) for cell in cells[first + 1 :])


def separator_of(text: str) -> str | None:
    """None for running text, and for a plain link on each line."""
    separator = best_separator(text, _fit)
    has_headings, in_columns, linked = _fit(first_rows(text, separator))
    in_columns += len(
        re.findall(rf"(?m)^https?://[^\s{separator}]+[{separator}]+\r?$", text)
    )  # with empty cells
    return separator if has_headings or 2 * in_columns > linked else None


def doubt_about(rows: Sequence[LinkedRow], headings: list[str], separator: str) -> str | None:
    """Why a table's addresses may have been cut. `headings` is the row above them, which may be a title."""
    if not rows or separator == "\t":
        return None
    cause = f"so a “{separator}” may be part of its address. Put quotation marks round that address, or"
    wide = [row for row in rows if len(row.cells) > len(headings) and not row.ends_in_link]
    if wide and (link_columns(headings) or (len(headings) > 1 and 2 * len(wide) < len(rows))):
        return f"Line {wide[0].line} has more cells than there are headings, {cause} give each a heading."
    if not headings and all(len(row.cells) > 1 and all(map(str.isdecimal, row.cells[1:])) for row in rows):
        return f"Line {rows[0].line} has only numbers after its link, {cause} add a row of headings."
    return None


def _fit(rows: Iterator[Row]) -> tuple[bool, int, int]:
    has_headings, in_columns, linked, width = False, 0, 0, 0
    for _, cells in rows:
        held = [held_by(cell, in_table=True) for cell in cells]
        if any(one.links for one in held):
            linked += 1
            is_orderly = len(cells) == width or any(one.is_whole for one in held)
            in_columns += len(cells) > 1 and is_orderly and not cuts_a_link(cells)
        elif not linked and len(cells) > 1 and max(map(len, cells)) < 60:
            has_headings |= bool(link_columns(cells))
        width = len(cells) or width
    return has_headings, in_columns, linked
