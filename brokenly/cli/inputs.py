"""What a command reads besides its arguments: secrets, standard input and files."""

import os
import sys
from pathlib import Path

import typer

from brokenly.model.errors import InvalidInput


def piped_text() -> str:
    from w3lib.encoding import html_to_unicode

    return html_to_unicode("text/plain; charset=utf-8", sys.stdin.buffer.read())[1]


def ask_secret(label: str) -> str:
    """Unseen at a terminal, and otherwise all of standard input."""
    return str(typer.prompt(label, hide_input=True)) if sys.stdin.isatty() else piped_text()


def read_file(file: Path, limit: int) -> bytes:
    """One byte more than the limit at most, which is enough to be refused."""
    try:
        with Path(os.path.expanduser(file)).open("rb") as opened:  # noqa: PTH111  # Path's own may raise
            return opened.read(limit + 1)
    except OSError as error:
        raise InvalidInput(f"Cannot read {file}: {error.strerror}.") from None
