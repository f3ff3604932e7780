"""Users, sessions, setup tokens and sign-in attempts."""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import Session, col, select

from brokenly.model.errors import Conflict, NotFound
from brokenly.store.accounts.accounts import lock_account
from brokenly.store.accounts.tokens import ends_with
from brokenly.store.database import Database, run
from brokenly.store.tables.access import AccessLink, LinkPurpose, SetupToken, SignInAttempt, User, UserSession
from brokenly.store.tables.accounts import Account
from brokenly.store.tables.columns import now, table_of
from brokenly.store.tables.sites import SITES
from brokenly.store.tables.tokens import ApiToken

_users, _sessions = table_of(User), table_of(UserSession)
_setups, _attempts = table_of(SetupToken), table_of(SignInAttempt)
_links = table_of(AccessLink)
SETUP_OVER = "This setup link has been used or has expired. Sign in, or restart the server for a new one."


class Attempts(NamedTuple):
    """Recent wrong passwords."""

    for_email: int
    from_address: int
    for_email_from_address: int


def add_user(db: Database, user: User, setup_digest: str | None = None) -> User:
    """With `setup_digest`, only if that token is live. Any new user spends every setup token."""
    with db.write() as session:
        lock_account(session, user.account_id)
        if setup_digest is not None and not _may_set_up(session, setup_digest):
            raise NotFound(SETUP_OVER)
        return insert_user(db, session, user)


def insert_user(db: Database, session: Session, user: User) -> User:
    insert = db.insert_new(_users).values(user.model_dump(exclude={"id"}))
    if (user_id := session.scalar(insert.returning(_users.c.id))) is None:
        raise Conflict(f"There is already a user {user.email}.")
    run(session, _setups.delete())
    run(session, _links.delete().where(_links.c.email == user.email))
    return session.get_one(User, user_id)


def find_user(db: Database, email: str) -> User | None:
    with db.read() as session:
        return session.exec(select(User).where(User.email == email)).first()


def list_users(db: Database) -> list[tuple[User, Account]]:
    with db.read() as session:
        return list(session.exec(select(User, Account).join(Account).order_by(col(User.email))))


def users_of(db: Database, account_id: int) -> list[User]:
    with db.read() as session:
        return list(session.exec(select(User).where(User.account_id == account_id).order_by(col(User.email))))


def remove_user(db: Database, user: User, by: User | None = None) -> None:
    """Their sessions, tokens and links go with them. Of two who remove each other, one stays."""
    with db.write() as session:
        lock_account(session, user.account_id)
        if by and not session.get(User, by.id):
            raise Conflict("You have been removed from this account.")
        run(session, table_of(ApiToken).delete().where(ends_with(user)))
        run(session, _users.delete().where(_users.c.id == user.id))


def delete_unused_account(db: Database, account_id: int) -> None:
    """Unless it has a user, an invitation, a token or a site, as another process may have given it."""
    accounts, held = table_of(Account), (_users, _links, table_of(ApiToken), SITES)
    unused = [~sa.exists().where(table.c.account_id == account_id) for table in held]
    with db.write() as session:
        run(session, accounts.delete().where(accounts.c.id == account_id, *unused))


def set_password_hash(db: Database, user_id: int, password_hash: str) -> None:
    with db.write() as session:
        replace_password(session, user_id, password_hash)


def replace_password(session: Session, user_id: int, password_hash: str) -> None:
    """Ends every session of the user, and every link that would reset it."""
    run(session, _users.update().where(_users.c.id == user_id).values(password_hash=password_hash))
    run(session, _sessions.delete().where(_sessions.c.user_id == user_id))
    run(session, _links.delete().where(_links.c.user_id == user_id, _links.c.purpose == LinkPurpose.RESET))


def add_session(db: Database, row: UserSession) -> None:
    with db.write() as session:
        run(session, _sessions.delete().where(_sessions.c.expires_at <= now()))
        session.add(row)


def session_user(db: Database, digest: str) -> tuple[User, Account] | None:
    query = select(User, Account).join(Account).join(UserSession)
    with db.read() as session:
        return session.exec(query.where(UserSession.digest == digest, UserSession.expires_at > now())).first()


def end_session(db: Database, digest: str) -> None:
    with db.write() as session:
        run(session, _sessions.delete().where(_sessions.c.digest == digest))


def has_users(db: Database) -> bool:
    with db.read() as session:
        return _has_users(session)


def add_setup_token(db: Database, token: SetupToken) -> None:
    with db.write() as session:
        run(session, _setups.delete().where(_setups.c.expires_at <= now()))
        session.add(token)


def may_set_up(db: Database, digest: str) -> bool:
    with db.read() as session:
        return _may_set_up(session, digest)


def add_attempt(db: Database, attempt: SignInAttempt, since: datetime) -> Attempts:
    """Counts the others only once this one is committed, so that guesses sent together cannot all pass."""
    with db.write() as session:
        run(session, _attempts.delete().where(_attempts.c.at < since))
        session.add(attempt)
    email, address = _attempts.c.email_digest == attempt.email_digest, _attempts.c.address == attempt.address
    query = sa.select(*(sa.func.count().filter(test) for test in (email, address, email & address)))
    with db.read() as session:
        return Attempts(*run(session, query.where(email | address, _attempts.c.id != attempt.id)).one())


def drop_attempt(db: Database, attempt_id: int) -> None:
    with db.write() as session:
        run(session, _attempts.delete().where(_attempts.c.id == attempt_id))


def clear_attempts(db: Database, email_digest: str, address: str | None = None) -> None:
    where = [_attempts.c.email_digest == email_digest, *([_attempts.c.address == address] if address else [])]
    with db.write() as session:
        run(session, _attempts.delete().where(*where))


def _has_users(session: Session) -> bool:
    return session.scalar(sa.select(_users.c.id).limit(1)) is not None


def _may_set_up(session: Session, digest: str) -> bool:
    token = session.get(SetupToken, digest)
    return token is not None and token.expires_at > now() and not _has_users(session)
