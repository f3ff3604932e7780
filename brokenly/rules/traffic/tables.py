"""Finds the tables of page views in a sheet, among its titles, comments, totals and empty rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from brokenly.rules.tables.rows import MAX_LINES, Row, best_separator, is_address
from brokenly.rules.tables.sheets import Sheet
from brokenly.rules.traffic.headings import views_rank
from brokenly.rules.traffic.numbers import is_number

MAX_TABLES = 1000
_SAMPLE = 200


@dataclass(slots=True)
class Table:
    line: int  # of the header; 0 if it has none
    header: list[str]
    end: int = MAX_LINES + 2
    sample: list[list[str]] = field(default_factory=list)  # the first rows with an address and a number


def is_comment(cells: list[str]) -> bool:
    """A lone "#" may head a column of ranks, and a rank or a title may start with one."""
    if not cells[0].startswith("#"):
        return False
    is_row = any(map(is_address, cells)) and any(map(is_number, cells))
    return len(cells) == 1 or not (cells[0] == "#" or is_row)


def separator_of(sheet: Sheet) -> str:
    """The one that splits a header and its rows alike."""

    def fit(rows: Iterator[Row]) -> tuple[bool, bool, bool, int]:
        return max(
            (
                any(views_rank(name) is not None for name in table.header) and len(table.header) > 1,
                bool(table.sample),
                any(len(cells) == len(table.header) for cells in table.sample),
                0 if table.sample else len(table.header),
            )
            for table in tables_in(rows)
        )

    return sheet.separator or best_separator(sheet.text, fit)


def tables_in(rows: Iterator[Row]) -> list[Table]:
    tables = [Table(0, [])]
    gap = commented = False
    for line, cells in rows:
        table = tables[-1]
        if not cells or is_comment(cells):
            gap, commented = True, commented or bool(cells)
            continue
        if any(map(is_address, cells)):
            if len(table.sample) < _SAMPLE and any(map(is_number, cells)):
                table.sample.append(cells)
        elif sum(map(bool, cells)) < 2:
            gap = True
            continue
        elif not any(map(is_number, cells)) and _starts_a_table(cells, table, gap, commented):
            if len(tables) > MAX_TABLES:
                break
            table.end = line
            tables.append(Table(line, cells))
        gap = commented = False
    return tables


def _starts_a_table(cells: list[str], above: Table, gap: bool, commented: bool) -> bool:
    if not above.sample:
        return gap or not _names_views(above.header) or _names_views(cells)
    if cells == above.header:
        # Google Analytics repeats a table for each comparison. A header alone is where two files were joined.
        return commented
    return commented or _names_views(cells) or (gap and not cells[0].startswith("("))


def _names_views(cells: list[str]) -> bool:
    return any(views_rank(name) is not None for name in cells)
