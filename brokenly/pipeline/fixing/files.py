"""Edits the files of a folder."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

from brokenly.model.errors import InvalidInput
from brokenly.model.options import ScanOptions
from brokenly.pipeline.fixing.editor import Editable, NotEditable
from brokenly.pipeline.sources.folder import disk
from brokenly.pipeline.sources.folder.source import files_in
from brokenly.rules.files.templates import title_of
from brokenly.rules.files.text import Encoding, legible, syntax_of

_READ_ONLY = "The file, or its folder, is read-only."


class FilesEditor:
    cautions = ()

    def __init__(self, root: Path, options: ScanOptions) -> None:
        self._root, self._options = root, options

    def out_of_reach(self, everywhere: bool) -> str:
        return "The file cannot be read, or holds it as a frame or picture. Change it by hand."

    async def documents(self) -> AsyncIterator[Editable]:
        for name in (await asyncio.to_thread(files_in, self._root, self._options)).files:
            with suppress(NotEditable):  # if it is known to hold a link, the preview says so
                yield self._read(name)

    async def cloak(self, url: str, seen_target: str | None) -> Editable | None:
        return None

    async def read(self, handle: str) -> Editable:
        return await asyncio.to_thread(self._read, handle)

    def objection(self, document: Editable, text: str) -> str | None:
        arriving = "".join(set(text) - set(document.text))
        if not arriving.isascii() and legible(text) != text:
            return "The file is not UTF-8, and the new address is not plain ASCII. Save the file as UTF-8."
        return None

    async def write(self, document: Editable, text: str) -> str:
        encoding: Encoding = document.details["encoding"]
        old, new = encoding.bytes_of(document.text), encoding.bytes_of(text)
        try:
            await asyncio.to_thread(disk.replace_file, self._root, document.handle, old, new)
        except OSError as error:
            raise NotEditable(f"It could not be saved. {error.strerror}.") from None
        return text

    def may_have_harmed(self, document: Editable, sent: str, kept: str) -> bool:
        return False

    async def reset(self, document: Editable) -> None:
        raise NotEditable("A file has no default to go back to.")

    def _read(self, name: str) -> Editable:
        try:
            content = disk.read_file(self._root, name)
            encoding, is_writable = Encoding.of(content), disk.is_writable(self._root, name)
            text = encoding.text_of(content)
        except OSError as error:
            raise NotEditable(f"It cannot be read. {error.strerror}.") from None
        except InvalidInput as error:
            raise NotEditable(str(error)) from None
        syntax = syntax_of(name)
        assert syntax
        return Editable(
            handle=name,
            kind="file",
            title=title_of(legible(text)) or name,
            text=text,
            syntax=syntax,
            url=name,
            obstacle=None if is_writable else _READ_ONLY,
            details={"encoding": encoding},
        )
