"""What a command needs before it can act."""

import gc
import resource
import sys
from collections.abc import Coroutine
from contextlib import suppress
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


def open_session(account: str | None = None, may_add: bool = False) -> Session:
    """With `may_add`, an account that does not exist yet is made."""
    from brokenly.settings import read_settings
    from brokenly.store.accounts.accounts import account_named, add_account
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
    if may_add and account:
        with suppress(Conflict):
            print(f"Added the account {add_account(db, account).name}.", file=sys.stderr)
    return Session(settings, db, account_named(db, account))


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
