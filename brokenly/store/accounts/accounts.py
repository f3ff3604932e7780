"""Accounts and their plans."""

from sqlmodel import Session, col, select

from brokenly.model.errors import Conflict, InvalidInput, NotFound
from brokenly.model.plans import Plan
from brokenly.store.database import Database
from brokenly.store.tables.accounts import Account
from brokenly.store.tables.columns import now, table_of

DEFAULT = "default"


def account_named(db: Database, name: str | None = None) -> Account:
    """The default account is made on first use."""
    name = (name or DEFAULT).strip().lower()
    with db.read() as session:
        account = session.exec(select(Account).where(Account.name == name)).first()
    if account:
        return account
    if name != DEFAULT:
        raise NotFound(f"There is no account named {name!r}. Make it with: brokenly account add NAME")
    _insert(db, name)
    return account_named(db, name)


def add_account(db: Database, name: str) -> Account:
    name = name.strip().lower()
    if not 0 < len(name) <= 100 or not name.isprintable():
        raise InvalidInput("An account's name is 1 to 100 printable characters.")
    if not _insert(db, name):
        raise Conflict(f"There is already an account named {name!r}.")
    return account_named(db, name)


def get_account(db: Database, account_id: int) -> Account:
    with db.read() as session:
        return session.get_one(Account, account_id)


def is_default(db: Database, account_id: int) -> bool:
    """The default account is the operator's own, and the only one that their credentials serve."""
    return get_account(db, account_id).name == DEFAULT


def list_accounts(db: Database) -> list[Account]:
    with db.read() as session:
        return list(session.exec(select(Account).order_by(col(Account.name))))


def set_plan(db: Database, account_id: int, plan: Plan) -> None:
    with db.write() as session:
        account = lock_account(session, account_id)
        account.plan_checks, account.plan_period = plan.checks, plan.period


def set_time_zone(db: Database, account_id: int, zone: str) -> None:
    with db.write() as session:
        lock_account(session, account_id).time_zone = zone


def set_plan_zone(db: Database, account_id: int, zone: str) -> None:
    with db.write() as session:
        lock_account(session, account_id).plan_zone = zone


def lock_account(session: Session, account_id: int) -> Account:
    # Not a key lock, so rows that refer to the account can still be inserted meanwhile.
    return session.get_one(Account, account_id, with_for_update={"key_share": True})


def _insert(db: Database, name: str) -> bool:
    row = Account(name=name, created_at=now()).model_dump(exclude={"id"})
    with db.write() as session:
        statement = db.insert_new(table_of(Account)).values(row).returning(col(Account.id))
        return session.scalar(statement) is not None
