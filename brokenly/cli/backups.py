"""`brokenly backup` and `brokenly restore`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from brokenly.cli.output import say
from brokenly.cli.session import open_session
from brokenly.model.errors import Conflict


def backup(
    file: Path, replace: Annotated[bool, Option("--replace", help="Overwrite FILE if it exists.")] = False
) -> None:
    """Write everything in the database to FILE. Safe while Brokenly runs."""
    from brokenly.store.backup import back_up

    db = open_session().db
    if file.exists() and not db.is_postgres and file.samefile(str(db)):
        raise Conflict(f"{file} is the database itself. Name another file.")
    if file.exists() and not replace:
        raise Conflict(f"{file} exists. Give --replace to overwrite it.")
    say(f"Backed up {_summary(back_up(db, file))} to {file}.")


def restore(
    file: Path, replace: Annotated[bool, Option("--replace", help="Discard what the database holds.")] = False
) -> None:
    """Load a backup into the database, SQLite or PostgreSQL. Stop Brokenly first."""
    from brokenly.store import backup

    db = open_session().db
    say(f"Restored {_summary(backup.restore(db, file, replace))} to the database at {db}.")


def _summary(rows: dict[str, int]) -> str:
    from brokenly.report.wording import counted

    return ", ".join(counted(rows[table], table) for table in ("account", "site", "link", "job"))
