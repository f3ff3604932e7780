"""The rows of a CSV text."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice

from brokenly.model.errors import InvalidInput

MAX_LINES = 1_000_000
MAX_COLUMNS = 500
MAX_ROW_LENGTH = 2**20
_SEPARATORS = "\t;|,"  # the comma last: it also stands inside numbers
_ROWS_TO_FIND_SEPARATOR = 2000
HOST = r"(?:[\w-]{1,63}\.){1,9}[^\W\d_][\w-]{1,62}(?::\d+)?"
_ADDRESS = re.compile(rf"/|https?://|{HOST}/|[\w%-]+/(?:[\w%/-]*/)?$", re.IGNORECASE)

Row = tuple[int, list[str]]  # its first line, and its cells with no empty ones at the end


def is_address(cell: str) -> bool:
    return _ADDRESS.match(cell) is not None


def cell_at(cells: list[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""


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


def best_separator(text: str, fit: Callable[[Iterator[Row]], tuple[int, ...]]) -> str:
    """The one whose first rows best fit what the caller expects. Titles and comments mislead csv.Sniffer."""

    def fit_of(separator: str) -> tuple[int, ...]:
        return fit(first_rows(text, separator))

    return max(filter(text.__contains__, _SEPARATORS), key=fit_of, default=",")


def first_rows(text: str, separator: str) -> Iterator[Row]:
    """A fault may come of trying the wrong separator. With the right one it is met again, and reported."""
    try:
        yield from islice(rows_in(text, separator), _ROWS_TO_FIND_SEPARATOR)
    except InvalidInput:
        return
