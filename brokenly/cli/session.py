"""What a command needs before it can act."""

import gc
import resource
import sys
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from brokenly.model.errors import Conflict

if TYPE_CHECKING:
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


def open_session(account: str | None = None) -> Session:
    from brokenly.store.accounts.accounts import account_named

    settings, db = _open_database()
    return Session(settings, db, account_named(db, account))


@contextmanager
def session_to_add_to(account: str | None) -> Iterator[Session]:
    """An account that does not exist yet is made, and kept only if the block succeeds."""
    from brokenly.store.accounts.access import delete_unused_account
    from brokenly.store.accounts.accounts import account_named, add_account

    (settings, db), new = _open_database(), None
    if account:
        with suppress(Conflict):
            new = add_account(db, account)
    try:
        yield Session(settings, db, account_named(db, account))
    except BaseException:
        if new:
            delete_unused_account(db, new.id)
        raise
    if new:
        print(f"Added the account {new.name}.", file=sys.stderr)


def _open_database() -> tuple["Settings", "Database"]:
    from brokenly.settings import read_settings
    from brokenly.store.channels import delete_stale
    from brokenly.store.clear_secrets import seal_clear_secrets
    from brokenly.store.database import Database
    from brokenly.store.presence import announce
    from brokenly.store.schema import migrate

    settings = read_settings()
    db = Database(settings.database, settings.database_connections)
    announce(db)
    migrate(db)
    seal_clear_secrets(db, settings)
    delete_stale(db, datetime.now(UTC))  # the service may never run
    return settings, db


def open_site(typed: str, account: str | None) -> tuple[Session, "Site"]:
    from brokenly.service.actions.sites import site_named

    session = open_session(account)
    return session, site_named(session.db, session.account.id, typed)


def run_async(work: Coroutine[Any, Any, T]) -> T:
    import uvloop

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # some systems start at 256, which idle connections alone can fill
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(_OPEN_FILES, hard % 2**63)), hard))
    # The libraries are loaded, and the collector need not walk them again.
    gc.freeze()
    gc.set_threshold(50_000)
    return uvloop.run(work)
