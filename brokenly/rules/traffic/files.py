"""Reads page views from an export: a CSV file, the zip that holds one, or a workbook."""

import re
from itertools import islice
from typing import NamedTuple

from brokenly.model.errors import InvalidInput
from brokenly.rules.tables.rows import cell_at, is_address, rows_in
from brokenly.rules.tables.sheets import Sheet, sheets_in
from brokenly.rules.traffic.columns import NamedColumns, columns_of, label
from brokenly.rules.traffic.headings import is_total, views_rank
from brokenly.rules.traffic.numbers import count_in, decimal_mark, is_number
from brokenly.rules.traffic.paths import Tally
from brokenly.rules.traffic.tables import Table, is_comment, separator_of, tables_in

MAX_FILE_BYTES = 50 * 2**20
_PAGES_SHEET = re.compile(r"(?:^|/)(?:pages|imported_pages[\d_]*)(?:\.csv)?$", re.IGNORECASE)
_ROWS_TO_FIND_PAGES = 100


class Export(NamedTuple):
    tally: Tally
    column: str  # the heading of what was counted
    notes: list[str]


def read_export(content: bytes, own_hosts: frozenset[str], wanted: NamedColumns) -> Export:
    sheet = _sheet_of_pages(sheets_in(content, MAX_FILE_BYTES, _PAGES_SHEET))
    text, separator = sheet.text, separator_of(sheet)
    tables = tables_in(rows_in(text, separator))
    of_pages = [table for table in tables if table.sample]
    if not of_pages:
        raise _no_pages(tables)
    table = min(of_pages, key=_best_rank)
    notes = [
        f"The table at line {other.line:,} was left out: only the one at line {table.line or 1:,} was read."
        for other in of_pages
        if other is not table and other.line
    ]
    export = _read_table(text, separator, table, own_hosts, wanted)
    export.notes.extend(notes[:3])
    return export


def _read_table(
    text: str, separator: str, table: Table, own_hosts: frozenset[str], wanted: NamedColumns
) -> Export:
    columns = columns_of(table, wanted)
    mark = decimal_mark((cell for cells in table.sample for cell in cells), separator)
    name = label(table, columns.views)
    tally, pathless = Tally(own_hosts), []
    for line, cells in rows_in(text, separator):
        if line >= table.end:
            break
        address = cell_at(cells, columns.page)
        if line <= table.line or not cells or is_comment(cells):
            continue
        if address.lower().removeprefix("www.") in tally.own_hosts:
            address = "/"
        if not is_address(address):
            if is_number(cell_at(cells, columns.views)) and not is_total(address):
                pathless.append(line)
            continue
        if separator == "," and 0 < len(table.header) < len(cells) and is_number(cells[len(table.header)]):
            raise InvalidInput(
                f"Line {line} has more cells than the header on line {table.line}. Put quotation marks "
                "round a value that holds a comma, or give every column a heading.",
                "file",
            )
        cell = cell_at(cells, columns.views)
        plain = cell.isdecimal() and len(cell) < 12
        views = int(cell) if plain else count_in(cell, mark, f"Line {line}, {name}")
        tally.add(address, views, "" if columns.host is None else cell_at(cells, columns.host))
        tally.first = tally.first or f"Line {line} has {address[:100]!r}"
    notes = [f"Rows with no path were left out: {len(pathless):,}, from line {at}." for at in pathless[:1]]
    return Export(tally, cell_at(table.header, columns.views)[:60] or name, notes)


def _best_rank(table: Table) -> tuple[float, bool]:
    ranks = [rank for rank in map(views_rank, table.header) if rank is not None]
    return min(ranks, default=float("inf")), not table.header


def _no_pages(tables: list[Table]) -> InvalidInput:
    table = min(tables, key=_best_rank)
    found = ", ".join(repr(name[:40]) for name in table.header[:8] if name)
    fault = (
        f"Line {table.line}: no row under {found} has both a page's path or URL and a number. "
        "Titles cannot be matched to pages."
        if table.header
        else "The file has no row with a page's path or URL and its views."
    )
    return InvalidInput(
        f"{fault} Export pages by path: in Google Analytics choose “Page path and screen class”, "
        "from Search Console take Pages.csv.",
        "file",
    )


def _sheet_of_pages(sheets: list[Sheet]) -> Sheet:
    # Search Console translates the names of its files.
    of_pages = [sheet for sheet in sheets if len(sheets) == 1 or _lists_pages(sheet)]
    if len(of_pages) != 1:
        names = ", ".join(repr(sheet.name[:60]) for sheet in (of_pages or sheets)[:8])
        part, whole = ("sheet", "workbook") if sheets[0].separator else ("file", "zip")
        fault = f"Several {part}s in the {whole} list" if of_pages else f"No {part} in the {whole} lists"
        raise InvalidInput(
            f"{fault} pages: {names}. Give the one CSV file that has the views by page.", "file"
        )
    return of_pages[0]


def _lists_pages(sheet: Sheet) -> bool:
    """People search for addresses too, so one among the queries does not make them pages."""
    rows = list(islice(rows_in(sheet.text, separator_of(sheet)), _ROWS_TO_FIND_PAGES))
    return sum(len(table.sample) for table in tables_in(iter(rows))) * 2 >= max(len(rows), 1)
