"""Reads page views from an export: a CSV file, or the zip that holds one."""

import io
import re
import zipfile
import zlib
from itertools import islice
from typing import NamedTuple

from w3lib.encoding import html_encoding

from brokenly.model.errors import InvalidInput
from brokenly.rules.traffic.columns import Wanted, cell_at, columns_of, label
from brokenly.rules.traffic.headings import is_total, views_rank
from brokenly.rules.traffic.numbers import count_in, decimal_mark, is_number
from brokenly.rules.traffic.paths import Tally, is_address
from brokenly.rules.traffic.tables import MAX_LINES, Table, is_comment, rows_in, separator_of, tables_in

MAX_FILE_BYTES = 50 * 2**20
MAX_FILES_IN_ZIP = 100
MAX_ENTRIES_IN_ZIP = 10_000
_PAGES_FILE = re.compile(r"(?:^|/)(?:pages|imported_pages[\d_]*)\.csv$", re.IGNORECASE)
_ROWS_TO_FIND_PAGES = 100


class Export(NamedTuple):
    tally: Tally
    column: str  # the heading of what was counted
    notes: list[str]


def read_export(content: bytes, own_hosts: frozenset[str], wanted: Wanted) -> Export:
    _check_size(len(content))
    text = _pages_in_zip(content) if content.startswith(b"PK\x03\x04") else _text_of(content)
    separator = separator_of(text)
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


def _read_table(text: str, separator: str, table: Table, own_hosts: frozenset[str], wanted: Wanted) -> Export:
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


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InvalidInput(f"The export is larger than {MAX_FILE_BYTES >> 20} MB. Export fewer rows.", "file")


def _text_of(content: bytes) -> str:
    # With no "<", since a tag in a cell must not pass for the file's declaration of its encoding.
    encoding = html_encoding(None, content.replace(b"<", b" "))
    text = content.decode(encoding, "replace").removeprefix("\ufeff")
    if text.count("\0", 0, 1000) > 2:
        raise InvalidInput("This is not a CSV file. Save it as CSV, in UTF-8.", "file")
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InvalidInput(f"The export has more than {MAX_LINES:,} lines. Export fewer rows.", "file")
    return text


def _pages_in_zip(content: bytes) -> str:
    if content.count(b"PK\x01\x02") > MAX_ENTRIES_IN_ZIP:  # zipfile would load every entry first
        raise InvalidInput(f"The zip holds over {MAX_ENTRIES_IN_ZIP:,} files. Give the one CSV file.", "file")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            files = [
                file
                for file in archive.infolist()
                if file.filename.lower().endswith(".csv") and "__MACOSX/" not in file.filename
            ]
            if not files:
                raise InvalidInput("This is a workbook, or a zip with no CSV file. Save it as CSV.", "file")
            files = [file for file in files if _PAGES_FILE.search(file.filename)] or files
            if len(files) > MAX_FILES_IN_ZIP:
                raise InvalidInput(f"The zip holds more than {MAX_FILES_IN_ZIP} CSV files.", "file")
            if any(file.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for file in files):
                raise NotImplementedError  # zipfile inflates the other methods with no bound
            _check_size(sum(file.file_size for file in files))
            texts = {file.filename: _text_of(archive.open(file).read(file.file_size)) for file in files}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        message = "The zip is damaged or locked. Download it again, or give the CSV file that it holds."
        raise InvalidInput(message, "file") from None
    # Search Console translates the names of its files.
    of_pages = [name for name, text in texts.items() if len(texts) == 1 or _lists_pages(text)]
    if len(of_pages) != 1:
        names = ", ".join(repr(name[:60]) for name in (of_pages or list(texts))[:8])
        fault = "Several files in the zip list pages" if of_pages else "No file in the zip lists pages"
        raise InvalidInput(f"{fault}: {names}. Give the one CSV file that has the views by page.", "file")
    return texts[of_pages[0]]


def _lists_pages(text: str) -> bool:
    """People search for addresses too, so one among the queries does not make them pages."""
    rows = list(islice(rows_in(text, separator_of(text)), _ROWS_TO_FIND_PAGES))
    return sum(len(table.sample) for table in tables_in(iter(rows))) * 2 >= max(len(rows), 1)
