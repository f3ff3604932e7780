"""From a file's bytes to the text of each table in it."""

import io
import re
import zipfile
import zlib
from typing import NamedTuple

from w3lib.encoding import html_encoding

from brokenly.model.errors import InvalidInput
from brokenly.rules.tables.rows import MAX_LINES
from brokenly.rules.tables.workbook import SEPARATOR, workbook_texts

MAX_SHEETS = 100
MAX_ENTRIES_IN_ZIP = 10_000
_ANY_NAME = re.compile("")


class Sheet(NamedTuple):
    name: str
    text: str  # as CSV
    separator: str | None = None  # known only for a workbook's


def sheets_in(
    content: bytes, most_bytes: int, preferred: re.Pattern[str] = _ANY_NAME, with_links: bool = False
) -> list[Sheet]:
    """At least one. Where some have a `preferred` name, only those.

    `with_links` spells a workbook's linked cells as =HYPERLINK formulas.
    """
    _check_size(len(content), most_bytes)
    if not content.startswith(b"PK\x03\x04"):
        return [Sheet("", _text_of(content))]
    if content.count(b"PK\x01\x02") > MAX_ENTRIES_IN_ZIP:  # zipfile would load every entry first
        raise InvalidInput(f"The zip holds over {MAX_ENTRIES_IN_ZIP:,} files. Give the one CSV file.", "file")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if "[Content_Types].xml" not in archive.namelist():
                return _zipped_sheets(archive, most_bytes, preferred)
            _check_entries(archive.infolist(), most_bytes)
            for entry in archive.infolist():  # a size that lies fails here, before anything reads it whole
                archive.open(entry).read(entry.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        message = "The file is damaged or locked. Download it again, or give it as a CSV file."
        raise InvalidInput(message, "file") from None
    texts = workbook_texts(content, most_bytes, preferred, MAX_SHEETS, with_links)
    return [Sheet(name, text, SEPARATOR) for name, text in texts.items()]


def _zipped_sheets(archive: zipfile.ZipFile, most_bytes: int, preferred: re.Pattern[str]) -> list[Sheet]:
    files = [
        file
        for file in archive.infolist()
        if file.filename.lower().endswith(".csv") and "__MACOSX/" not in file.filename
    ]
    if not files:
        raise InvalidInput(
            "This is neither an Excel workbook nor a zip of CSV files. Save it as CSV.", "file"
        )
    files = [file for file in files if preferred.search(file.filename)] or files
    if len(files) > MAX_SHEETS:
        raise InvalidInput(f"The zip holds more than {MAX_SHEETS} CSV files.", "file")
    _check_entries(files, most_bytes)
    return [Sheet(file.filename, _text_of(archive.open(file).read(file.file_size))) for file in files]


def _check_entries(entries: list[zipfile.ZipInfo], most_bytes: int) -> None:
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise NotImplementedError  # zipfile inflates the other methods with no bound
    _check_size(sum(entry.file_size for entry in entries), most_bytes, " once unpacked")


def _check_size(size: int, most_bytes: int, when: str = "") -> None:
    if size > most_bytes:
        raise InvalidInput(f"The file is larger than {most_bytes >> 20} MB{when}. Give fewer rows.", "file")


def _text_of(content: bytes) -> str:
    # With no "<", since a tag in a cell must not pass for the file's declaration of its encoding.
    encoding = html_encoding(None, content.replace(b"<", b" "))
    text = content.decode(encoding, "replace").removeprefix("\ufeff")
    if text.count("\0", 0, 1000) > 2:
        raise InvalidInput("This is not a CSV file, nor an xlsx workbook. Save it as CSV, in UTF-8.", "file")
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InvalidInput(f"The file has more than {MAX_LINES:,} lines. Give fewer rows.", "file")
    return text
