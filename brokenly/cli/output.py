"""Writes a command's result to standard output."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from brokenly.model.errors import BrokenlyError

if TYPE_CHECKING:
    from rich.console import RenderableType


def say(line: str) -> None:
    with _output():
        print(line)


def warn(line: str) -> None:
    """On standard error, so that it is seen whatever the format of the result."""
    from brokenly.report.wording import printable

    print(f"brokenly: {printable(line)}", file=sys.stderr)


def write_bytes(pieces: Iterable[bytes]) -> None:
    with _output():
        sys.stdout.buffer.writelines(pieces)


def write_json(value: object) -> None:
    from brokenly.report.tabular import to_json

    write_bytes([to_json(value)])


def write_lines(lines: Iterable[str]) -> None:
    """They may quote a site, whose text must not steer the terminal."""
    from brokenly.report.wording import printable

    with _output():
        sys.stdout.writelines(f"{printable(line)}\n" for line in lines)


def write_text(lines: Iterable["RenderableType"]) -> None:
    """Sentences are wrapped; addresses are not, so that they can be copied."""
    from rich.console import Console
    from rich.text import Text

    class Plain(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError  # Rich would exit with 1, which means that links have problems

    with _output():
        console = Plain(highlight=False)
        for line in lines:
            console.print(line, soft_wrap=isinstance(line, Text))


@contextmanager
def _output() -> Iterator[None]:
    """A reader that leaves early, as `head` does, is no fault and does not change the exit status."""
    if not sys.stdout:
        raise BrokenlyError("Cannot write the output: it is closed.")
    try:
        if isinstance(sys.stdout, io.TextIOWrapper):
            if isinstance(sys.stdout.buffer, io.RawIOBase):
                # Under PYTHONUNBUFFERED, the rest of a write that is interrupted would be dropped.
                sys.stdout = io.TextIOWrapper(io.BufferedWriter(sys.stdout.buffer), sys.stdout.encoding)
            sys.stdout.reconfigure(errors="replace")
        yield
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again as it exits
        if not isinstance(error, BrokenPipeError):
            raise BrokenlyError(f"Cannot write the output: {error.strerror}.") from None
