"""`brokenly backup` and `brokenly restore`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from brokenly.cli.output import say
from brokenly.model.errors import Conflict


def backup(
    file: Path, replace: Annotated[bool, Option("--replace", help="Overwrite FILE if it exists.")] = False
) -> None:
    """Write everything in the database to FILE. Safe while Brokenly runs."""
    from brokenly.settings import read_settings
    from brokenly.store.backup import back_up, open_existing
    from brokenly.store.clear_secrets import seal_clear_secrets

    settings = read_settings()
    db = open_existing(settings.database)
    seal_clear_secrets(db, settings)
    if file.exists() and not db.is_postgres and file.samefile(str(db)):
        raise Conflict(f"{file} is the database itself. Name another file.")
    if file.exists() and not replace:
        raise Conflict(f"{file} exists. Give --replace to overwrite it.")
    say(f"Backed up {_summary(back_up(db, file))} to {file}.")


def restore(
    file: Path, replace: Annotated[bool, Option("--replace", help="Discard what the database holds.")] = False
) -> None:
    """Load a backup into the database, SQLite or PostgreSQL. Stop Brokenly first."""
    from brokenly.settings import read_settings
    from brokenly.store import backup
    from brokenly.store.clear_secrets import seal_clear_secrets
    from brokenly.store.database import Database

    settings = read_settings()
    db = Database(settings.database)
    restored = backup.restore(db, file, replace)
    seal_clear_secrets(db, settings)
    say(f"Restored {_summary(restored.rows)} to the database at {db}.")
    if not restored.had_checksum:
        say("This backup is from before they had checksums. It passed all other checks. Make a new one.")


def _summary(rows: dict[str, int]) -> str:
    from brokenly.report.wording import counted

    return ", ".join(counted(rows[table], table) for table in ("account", "site", "link", "job"))
