"""From a feed's file to the bytes of each document in it, a block at a time."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

from zlib_ng import gzip_ng, zlib_ng

from brokenly.model.errors import InvalidInput
from brokenly.rules.tables.sheets import sheets_in

MAX_FILE_BYTES = 2 * 2**30
MAX_UNPACKED_BYTES = 8 * 2**30
MAX_UPLOAD_BYTES = 100 * 2**20
BLOCK = 2**18
CUT_SHORT = "The feed is cut short or damaged. Download it again."
_MAX_WORKBOOK_BYTES = 50 * 2**20
_MAX_ZIP_DIRECTORY_BYTES = 2**20
_MOST_WRAPPERS = 3  # a server may gzip a file that is gzipped already
_DOCUMENTS = (".csv", ".tsv", ".txt", ".xml", ".jsonl", ".ndjson", ".json", ".gz")
_DAMAGE: tuple[type[Exception], ...] = (
    EOFError,
    gzip_ng.BadGzipFile,
    zipfile.BadZipFile,
    zlib.error,
    zlib_ng.error,
)  # type: ignore[assignment]


class _Unpacked(io.RawIOBase):
    """Stops at the cap, and words what a damaged archive raises."""

    def __init__(self, file: IO[bytes] | io.BufferedIOBase, left: list[int]) -> None:
        self._file, self._left = file, left

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer)
        try:
            block = self._file.read(len(view))
        except _DAMAGE:
            raise InvalidInput(CUT_SHORT, "file") from None
        self._left[0] -= len(block)
        if self._left[0] < 0:
            raise InvalidInput(f"The feed is over {MAX_UNPACKED_BYTES >> 30} GB once unpacked.", "file")
        view[: len(block)] = block
        return len(block)


def documents_in(file: IO[bytes]) -> Iterator[io.BufferedReader]:
    """`peek` on each gives its first block."""
    if file.seek(0, io.SEEK_END) > MAX_FILE_BYTES:
        raise InvalidInput(
            f"The feed is over {MAX_FILE_BYTES >> 30} GB. Choose fewer columns, or gzip.", "file"
        )
    file.seek(0)
    is_zip, left = file.read(4) == b"PK\x03\x04", [MAX_UNPACKED_BYTES]
    file.seek(0)
    for packed in _zipped(file) if is_zip else [file]:
        document: io.BufferedReader = io.BufferedReader(_Unpacked(packed, left), BLOCK)
        for _ in range(_MOST_WRAPPERS):
            if document.peek().startswith(b"\x1f\x8b"):
                inflated = gzip_ng.open(document)  # type: ignore[no-untyped-call]
                document = io.BufferedReader(_Unpacked(inflated, left), BLOCK)
        yield document


def _zipped(file: IO[bytes]) -> Iterator[IO[bytes]]:
    # zipfile loads the whole directory, whose size the file's last record states.
    size = file.seek(0, io.SEEK_END)
    file.seek(max(0, size - 2**17))
    _, has_end, end = file.read().rpartition(b"PK\x05\x06")
    if has_end and int.from_bytes(end[8:12], "little") > _MAX_ZIP_DIRECTORY_BYTES:
        raise InvalidInput("The zip holds too many files. Give the one feed.", "file")
    try:
        archive = zipfile.ZipFile(file)
        if "[Content_Types].xml" in archive.namelist():
            file.seek(0)
            sheets = sheets_in(file.read(_MAX_WORKBOOK_BYTES + 1), _MAX_WORKBOOK_BYTES)
            yield from (io.BytesIO(sheet.text.encode("utf-8-sig")) for sheet in sheets)
            return
        entries = [e for e in archive.infolist() if not e.is_dir() and "__MACOSX/" not in e.filename]
        for entry in [e for e in entries if e.filename.lower().endswith(_DOCUMENTS)] or entries:
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise NotImplementedError  # zipfile inflates the other methods with no bound
            yield archive.open(entry)
    except (zipfile.BadZipFile, ValueError, OSError):
        raise InvalidInput(CUT_SHORT, "file") from None
    except RuntimeError:
        raise InvalidInput("The zip is locked, or packed in a rare way. Unzip it first.", "file") from None
