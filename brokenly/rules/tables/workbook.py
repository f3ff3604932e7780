"""An Excel workbook's sheets as CSV text, a row to a line, so that one reader serves both."""

import csv
import io
import re
import warnings
from typing import Any

from brokenly.model.errors import InvalidInput
from brokenly.rules.tables.hyperlinks import hyperlinks_of, with_hyperlink
from brokenly.rules.tables.rows import MAX_COLUMNS, MAX_LINES

SEPARATOR = "\t"
MAX_CELLS = 5_000_000  # empty ones too: one far-off cell makes a row of thousands


def workbook_texts(
    content: bytes, most_bytes: int, preferred: re.Pattern[str], most_sheets: int, with_links: bool
) -> dict[str, str]:
    """The visible sheets, by name."""
    from openpyxl import load_workbook  # slow to import, and seldom needed

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it does not keep
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheets = [sheet for sheet in sheets if preferred.search(sheet.title)] or sheets
            if not 0 < len(sheets) <= most_sheets:
                raise InvalidInput(f"A workbook must show between 1 and {most_sheets} sheets.", "file")
            return _texts(sheets, most_bytes, with_links)
    except InvalidInput:
        raise
    except Exception:  # openpyxl lets out whatever a damaged part causes
        raise InvalidInput("This cannot be read as an Excel workbook. Save it as CSV.", "file") from None


def _texts(sheets: list[Any], most_bytes: int, with_links: bool) -> dict[str, str]:
    texts, cells, length = {}, 0, 0
    for sheet in sheets:
        sheet.reset_dimensions()  # other programs state them wrongly
        links = hyperlinks_of(sheet) if with_links else {}
        buffer = io.StringIO()
        writer = csv.writer(buffer, delimiter=SEPARATOR, lineterminator="\n")
        for line, row in enumerate(sheet.iter_rows(), 1):
            shown = list(map(_shown, row[: MAX_COLUMNS + 1]))
            if links:
                shown = [with_hyperlink(text, links.get((line, at))) for at, text in enumerate(shown, 1)]
            cells, length = cells + len(row) + 1, length + sum(map(len, shown))
            if line > MAX_LINES or cells > MAX_CELLS or length > most_bytes:
                raise InvalidInput(
                    "The workbook has too many cells. Give fewer rows, or save it as CSV.", "file"
                )
            writer.writerow(" ".join(cell.splitlines()) for cell in shown)
        texts[sheet.title] = buffer.getvalue()
    return texts


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    if "%" in cell.number_format:
        return f"{value * 100:.2f}%"
    # Four decimals, since 1.234 could be taken for a thousand and more.
    return str(int(value)) if value % 1 == 0 else f"{value:.4f}"
