"""A table of links and their replacements, such as a filled-in export of the problems."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from brokenly.model.errors import InvalidInput
from brokenly.rules.edits.spelling import link_key
from brokenly.rules.tables.blanks import BLANKS
from brokenly.rules.tables.hyperlinks import HYPERLINK
from brokenly.rules.tables.rows import Row, best_separator, cell_at, rows_in
from brokenly.rules.tables.sheets import Sheet, sheets_in

MAX_IMPORT_BYTES = 50 * 2**20
MAX_REPLACEMENTS = 10_000
UNLINK = "unlink"
_URL_HEADINGS = ("url", "oldurl", "link", "oldlink", "old", "from")  # the best first
_NEW_HEADINGS = ("replacewith", "replacement", "newurl", "newlink", "new", "to")
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+@-]|https?:[^']*$)")


@dataclass(frozen=True, slots=True)
class ImportedRow:
    line: int
    url: str
    replace_with: str  # as typed, or UNLINK


class _Header(NamedTuple):
    url: int
    new: int
    width: int


def read_replacements(data: bytes) -> list[ImportedRow]:
    """The rows that name a replacement, each link once. Every sheet that has the two headings is read."""
    found: dict[str, ImportedRow] = {}
    has_header = False
    for sheet in sheets_in(data, MAX_IMPORT_BYTES, with_links=True):
        for row in _rows(sheet):
            has_header = True
            if row is None:
                continue
            first = found.setdefault(link_key(row.url), row)
            if first.replace_with != row.replace_with:
                message = (
                    f"Lines {first.line} and {row.line} give different replacements for {row.url[:100]}."
                )
                raise InvalidInput(f"{message} Keep one.", "file")
            if len(found) > MAX_REPLACEMENTS:
                raise InvalidInput(f"Give {MAX_REPLACEMENTS:,} replacements at most in one file.", "file")
    if not has_header:
        message = "The file needs a row with the headings url and replace_with, each in a column of its own."
        raise InvalidInput(message, "file")
    if not found:
        raise InvalidInput("No row has anything in the replace_with column.", "file")
    return list(found.values())


def _rows(sheet: Sheet) -> Iterator[ImportedRow | None]:
    """None stands for a header."""
    separator = sheet.separator or best_separator(sheet.text, _fit)
    header = None
    for line, cells in rows_in(sheet.text, separator):
        if heading := _header(line, cells):
            header = heading
            yield None
        elif header and cells and not cells[0].startswith(("# ", "#\t")):
            url, new = (_typed(cell_at(cells, index)) for index in (header.url, header.new))
            if fault := _fault(cells, header, separator):
                raise InvalidInput(f"Line {line} {fault}", "file")
            if new.lower() in BLANKS or ("." not in new and "." not in url and new.lower() != UNLINK):
                continue  # not filled in, or a note or total
            if not url:
                raise InvalidInput(f"Line {line} has a replacement but no url.", "file")
            yield ImportedRow(line, url, UNLINK if new.lower() == UNLINK else new)


def _fault(cells: list[str], header: _Header, separator: str) -> str | None:
    if not any("://" in cell for cell in cells):
        return None
    if len(cells) > header.width and (separator != "\t" or not cell_at(cells, header.new)):
        return (
            "has more cells than there are headings. Put quotation marks round an address that holds "
            f"{separator!r}, and give every column a heading."
        )
    if len(cells) == 1 and re.search(r"[,;\s]\"?https?://", cells[0]) and cells[0].startswith("http"):
        return "has several addresses in one cell. Give the url and its replacement a column each."
    return None


def _fit(rows: Iterator[Row]) -> tuple[int]:
    return (any(_columns(cells, _URL_HEADINGS) and _columns(cells, _NEW_HEADINGS) for _, cells in rows),)


def _header(line: int, cells: list[str]) -> _Header | None:
    if not (old := _columns(cells, _URL_HEADINGS)) or not (new := _columns(cells, _NEW_HEADINGS)):
        return None
    for columns in (old, new):
        if len(columns) > 1:
            raise InvalidInput(
                f"Line {line} has several columns called {cells[columns[0]]!r}. Keep one.", "file"
            )
    return _Header(old[0], new[0], len(cells))


def _columns(cells: list[str], headings: tuple[str, ...]) -> list[int]:
    names = [re.sub(r"[\W_]", "", cell.casefold()) if len(cell) < 20 else "" for cell in cells]
    best = next((heading for heading in headings if heading in names), None)
    return [index for index, name in enumerate(names) if name == best]


def _typed(cell: str) -> str:
    """Without the apostrophe by which spreadsheets keep a cell from being a formula."""
    formula = HYPERLINK.fullmatch(cell.removeprefix("="))
    return formula["url"] if formula else _FORMULA_GUARD.sub("", cell).strip("\u200b\ufeff")
