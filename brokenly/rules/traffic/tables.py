"""Finds the tables in a CSV file, among its titles, comments, totals and empty rows."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from brokenly.model.errors import InvalidInput
from brokenly.rules.traffic.headings import views_rank
from brokenly.rules.traffic.numbers import is_number
from brokenly.rules.traffic.paths import is_address

MAX_LINES = 1_000_000
MAX_COLUMNS = 500
MAX_TABLES = 1000
MAX_ROW_LENGTH = 2**20
_SEPARATORS = "\t;|,"  # the comma last: it also stands inside numbers
_ROWS_TO_FIND_SEPARATOR = 2000
_SAMPLE = 200

Row = tuple[int, list[str]]  # its first line, and its cells with no empty ones at the end


@dataclass(slots=True)
class Table:
    line: int  # of the header; 0 if it has none
    header: list[str]
    end: int = MAX_LINES + 2
    sample: list[list[str]] = field(default_factory=list)  # the first rows with an address and a number


def rows_in(text: str, separator: str) -> Iterator[Row]:
    line, row_length = 1, 0

    def lines() -> Iterator[str]:
        """The csv module bounds a cell, but not how many a row has."""
        nonlocal row_length
        for next_line in io.StringIO(text, newline=None):
            row_length += len(next_line)
            if row_length > MAX_ROW_LENGTH:
                raise csv.Error
            yield next_line

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    try:
        for raw in reader:
            if len(raw) > MAX_COLUMNS and any(raw[MAX_COLUMNS:]):
                raise InvalidInput(f"Line {line} has more than {MAX_COLUMNS} columns.", "file")
            if reader.line_num > line and any(_holds_rows(cell, separator) for cell in raw):
                raise csv.Error
            cells = [cell.strip() for cell in raw[:MAX_COLUMNS]]
            while cells and not cells[-1]:
                cells.pop()
            yield line, cells
            line, row_length = reader.line_num + 1, 0
    except csv.Error:
        message = f"Line {line} opens a quotation mark that is not closed, or is too long. Mend that line."
        raise InvalidInput(message, "file") from None


def _holds_rows(cell: str, separator: str) -> bool:
    later = [line.split(separator) for line in cell.split("\n")[1:]]
    return any(len(cells) > 1 and any(map(is_address, cells)) for cells in later)


def is_comment(cells: list[str]) -> bool:
    """A lone "#" may head a column of ranks, and a rank or a title may start with one."""
    if not cells[0].startswith("#"):
        return False
    is_row = any(map(is_address, cells)) and any(map(is_number, cells))
    return len(cells) == 1 or not (cells[0] == "#" or is_row)


def separator_of(text: str) -> str:
    """The one that splits a header and its rows alike. csv.Sniffer is misled by titles and comments."""

    def fit(separator: str) -> tuple[bool, bool, bool, int]:
        tables = tables_in(_until_fault(islice(rows_in(text, separator), _ROWS_TO_FIND_SEPARATOR)))
        return max(
            (
                any(views_rank(name) is not None for name in table.header) and len(table.header) > 1,
                bool(table.sample),
                any(len(cells) == len(table.header) for cells in table.sample),
                0 if table.sample else len(table.header),
            )
            for table in tables
        )

    return max(filter(text.__contains__, _SEPARATORS), key=fit, default=",")


def _until_fault(rows: Iterator[Row]) -> Iterator[Row]:
    """A fault may come of trying the wrong separator. With the right one it is met again, and reported."""
    try:
        yield from rows
    except InvalidInput:
        return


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
