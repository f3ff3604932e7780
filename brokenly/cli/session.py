"""What a command needs before it can act."""

import gc
import io
import os
import resource
import sys
from collections.abc import Coroutine, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from brokenly.model.errors import BrokenlyError, Conflict

if TYPE_CHECKING:
    from rich.console import RenderableType

    from brokenly.settings import Settings
    from brokenly.store.database import Database
    from brokenly.store.tables.accounts import Account
    from brokenly.store.tables.sites import Site

T = TypeVar("T")
_OPEN_FILES = 10_240


class Session(NamedTuple):
    settings: "Settings"
    db: "Database"
    account: "Account"


def open_session(account: str | None = None, may_add: bool = False) -> Session:
    """With `may_add`, an account that does not exist yet is made."""
    from brokenly.settings import read_settings
    from brokenly.store.accounts import account_named, add_account
    from brokenly.store.schema import open_database

    settings = read_settings()
    db = open_database(settings.database)
    if may_add and account:
        with suppress(Conflict):
            print(f"Added the account {add_account(db, account).name}.", file=sys.stderr)
    return Session(settings, db, account_named(db, account))


def open_site(typed: str, account: str | None) -> tuple[Session, "Site"]:
    from brokenly.service.sites import site_named

    session = open_session(account)
    return session, site_named(session.db, session.account.id, typed)


def run_async(work: Coroutine[Any, Any, T]) -> T:
    import uvloop

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # some systems start at 256, which idle connections alone can fill
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(_OPEN_FILES, hard % 2**63)), hard))
    # The libraries are loaded, and the collector need not walk them again.
    gc.freeze()
    return uvloop.run(work)


def say(line: str) -> None:
    with _output():
        print(line)


def write_bytes(pieces: Iterable[bytes]) -> None:
    with _output():
        sys.stdout.buffer.writelines(pieces)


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
            sys.stdout.reconfigure(errors="replace")
        yield
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again as it exits
        if not isinstance(error, BrokenPipeError):
            raise BrokenlyError(f"Cannot write the output: {error.strerror}.") from None
