"""Messages that wait. One process at a time leases each, and deletes it once it is delivered."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from sqlmodel import select

from brokenly.store.database import Database, run, update_each
from brokenly.store.tables.columns import now, table_of
from brokenly.store.tables.mail import Channel, Message

LEASE = timedelta(minutes=10)  # longer than any one attempt can take
FIRST_WAIT = timedelta(seconds=10)
LONGEST_WAIT = timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=3)
GIVEN_UP_KEPT = timedelta(days=30)
_outbox = table_of(Message)
M = _outbox.c


def due_channels(db: Database) -> set[Channel]:
    with db.read() as session:
        return set(session.scalars(sa.select(M.channel).where(*_is_due()).distinct()))


def lease(db: Database, channels: Collection[Channel]) -> Message | None:
    query = select(Message).where(*_is_due(), M.channel.in_(channels)).order_by(M.due_at, M.id).limit(1)
    with db.write() as session:
        message = session.exec(query.with_for_update(skip_locked=True)).first()
        if message:
            message.leased_until, message.attempts = now() + LEASE, message.attempts + 1
        return message


def delivered(db: Database, message: Message) -> None:
    """What was given up for the same address goes too: its error is no longer true."""
    outdated = (M.site_id == message.site_id) & (M.target == message.target) & M.due_at.is_(None)
    with db.write() as session:
        run(session, _outbox.delete().where((M.id == message.id) | outdated))


def refused(db: Database, message: Message, error: str) -> None:
    """A fault of this one address. It is tried again for some days."""
    values = _waiting(message.attempts, error)
    with db.write() as session:
        if now() - message.created_at > GIVE_UP_AFTER:
            values |= {"due_at": None, "last_error": f"{error} The message has been given up."}
            run(session, _outbox.delete().where(M.due_at.is_(None), M.created_at < now() - GIVEN_UP_KEPT))
        run(
            session, _outbox.update().where(M.id == message.id, M.attempts == message.attempts).values(values)
        )


def postpone_mail(db: Database, message: Message, error: str) -> None:
    """A fault of the mail server, which all due mail would meet. Nothing is given up for it."""
    ours = (M.id == message.id) & (M.attempts == message.attempts)
    due = sa.select(M.id, M.attempts).where(M.channel == Channel.MAIL, sa.and_(*_is_due()) | ours)
    with db.write() as session:
        rows = run(session, due.with_for_update(skip_locked=True)).all()
        tries = {row.id: row.attempts + (row.id != message.id) for row in rows}
        update_each(session, _outbox, {key: _waiting(n, error) | {"attempts": n} for key, n in tries.items()})


def hurry_mail(db: Database, account_id: int) -> None:
    waiting = (M.account_id == account_id, M.channel == Channel.MAIL, M.due_at > now())
    with db.write() as session:
        run(session, _outbox.update().where(*waiting).values(due_at=now()))


def undelivered(db: Database, messages: list[Message]) -> list[Message]:
    with db.read() as session:
        return list(session.exec(select(Message).where(M.id.in_([message.id for message in messages]))))


def backlog(db: Database, account_id: int) -> tuple[int, str | None]:
    """How many of the account's messages wait, and the error of the newest that has met one."""
    ours = M.account_id == account_id
    failed = sa.select(M.last_error).where(ours, M.last_error.is_not(None)).order_by(M.id.desc()).limit(1)
    with db.read() as session:
        return session.scalar(sa.select(sa.func.count(M.due_at)).where(ours)) or 0, session.scalar(failed)


def _is_due() -> list[Any]:
    return [M.due_at <= now(), M.leased_until.is_(None) | (M.leased_until <= now())]


def _waiting(attempts: int, error: str) -> dict[str, Any]:
    wait = min(FIRST_WAIT * 2 ** min(attempts - 1, 20), LONGEST_WAIT)
    return {"due_at": now() + wait, "leased_until": None, "last_error": error}
