"""The rows of a feed in delimited text."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice

from brokenly.model.errors import InvalidInput
from brokenly.rules.feeds.columns import FORMATS, KNOWN_NAMES, Cells, FeedColumns, plain
from brokenly.rules.feeds.dates import rakuten_date
from brokenly.rules.feeds.unpacking import CUT_SHORT
from brokenly.rules.tables.rows import MAX_ROW_LENGTH, Row, best_separator

Record = tuple[FeedColumns, Cells | None]  # None: its cells are not under their headings

_LINES_ABOVE_HEADINGS = 30
_RAKUTEN_PLACES = {position: name for name, position in FORMATS["Rakuten"]["positions"].items()}
_RAKUTEN_HEADINGS = [_RAKUTEN_PLACES.get(position, "") for position in range(1, 29)]


def lines_of(text: io.TextIOWrapper) -> Iterator[str]:
    while line := text.readline(MAX_ROW_LENGTH):
        if len(line) == MAX_ROW_LENGTH:
            raise InvalidInput(f"The feed has a line of over {MAX_ROW_LENGTH:,} characters.", "file")
        yield line.replace("\0", "")


def headings_in(start: str) -> tuple[str, int, list[str]]:
    """The separator, the number of lines as far as the headings, and those."""
    lines = start.split("\n", _LINES_ABOVE_HEADINGS)[:_LINES_ABOVE_HEADINGS]

    def known(cells: Sequence[str]) -> int:
        return len(KNOWN_NAMES.intersection(plain(cell[:100]) for cell in cells))

    def fit(rows: Iterator[Row]) -> tuple[int, ...]:
        return max(((known(cells), len(cells)) for _, cells in rows), default=(0, 0))

    separator = best_separator("\n".join(lines), fit)
    rows = [
        next(csv.reader([line[:50_000]], delimiter=separator, skipinitialspace=True), []) for line in lines
    ]
    best = max(range(len(rows)), key=lambda number: known(rows[number]))
    return separator, best + 1, rows[best]


def delimited_records(start: str, lines: Iterator[str]) -> Iterator[Record]:
    if start.lstrip().startswith("HDR|"):
        yield from _rakuten_records(lines)
        return
    separator, above, headings = headings_in(start)
    columns, width = FeedColumns(headings), len(headings)
    if not columns.has_address:  # notes, perhaps, in a workbook or zip that also holds the feed
        yield columns, None
        return
    if columns.missing:
        raise no_column(columns)
    for row in rows_under(headings, separator, islice(lines, above, None)):
        yield columns, None if len(row) > width and "".join(row[width:]).strip() else columns.cells(row)


def no_column(columns: FeedColumns) -> InvalidInput:
    return InvalidInput(f"The feed has no column for {columns.missing}. Add it, then try again.", "file")


def rows_under(headings: Sequence[str], separator: str, lines: Iterator[str]) -> Iterator[list[str]]:
    """Each at least as wide as the headings. A last row that breaks off is an error."""
    width, is_ragged = len(headings), False
    taken: list[str] = []  # the lines of the row that is being read

    def taking() -> Iterator[str]:
        length = 0
        for line in lines:
            length = length + len(line) if taken else len(line)
            if length > 2 * MAX_ROW_LENGTH:
                raise InvalidInput("The feed opens a quotation mark that it does not close.", "file")
            taken.append(line)
            yield line

    def is_whole_row(line: str) -> bool:
        return line.count(separator) >= width - 1 and "://" in line

    reader = csv.reader(taking(), delimiter=separator, skipinitialspace=True)
    while True:
        try:
            rows = [next(reader)]
        except StopIteration:
            return
        except csv.Error:
            rows = []
        # A lone quotation mark, as for inches, joins rows, and would give one product another's stock.
        if not rows or ((len(taken) > 1 or len(rows[0]) < width) and all(map(is_whole_row, taken[:2]))):
            rows = [line.rstrip("\n").split(separator) for line in taken]
        for row in rows:
            if len(row) < width and "".join(row).strip():
                if not (is_ragged or taken[-1].endswith("\n")):
                    raise InvalidInput(CUT_SHORT, "file")
                is_ragged = True
                row += [""] * (width - len(row))
            if len(row) >= width and any(row):
                yield row
        taken.clear()


def _rakuten_records(lines: Iterator[str]) -> Iterator[Record]:
    """A header with the shop and the time, rows with no headings, and a trailer."""
    header = next(line for line in lines if line.strip()).strip().split("|")
    shop, updated = [*header, "", ""][2], rakuten_date(header[-1])
    columns, has_ended = FeedColumns(_RAKUTEN_HEADINGS), False

    def until_trailer() -> Iterator[str]:
        nonlocal has_ended
        for line in lines:
            has_ended = has_ended or line.startswith("TRL|")
            if not has_ended:
                yield line

    for row in rows_under(_RAKUTEN_HEADINGS, "|", until_trailer()):
        if row[-1] != "D":  # a file of changes marks so what the shop has deleted
            yield columns, columns.cells(row)._replace(shop=shop, updated=updated)
    if not has_ended:
        raise InvalidInput(CUT_SHORT, "file")
