"""Messages that wait. One process at a time leases each, and deletes it once it is delivered."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from sqlmodel import select

from brokenly.store.database import Database, run, update_each
from brokenly.store.tables.columns import now
from brokenly.store.tables.mail import MESSAGE, MESSAGES, Channel, Message
from brokenly.store.tables.sites import SITE

LEASE = timedelta(minutes=10)  # longer than any one attempt can take
FIRST_WAIT = timedelta(seconds=10)
LONGEST_WAIT = timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=3)
GIVEN_UP_KEPT = timedelta(days=30)


def due_channels(db: Database) -> set[Channel]:
    with db.read() as session:
        return set(session.scalars(sa.select(MESSAGE.channel).where(*_is_due()).distinct()))


def lease(db: Database, channels: Collection[Channel]) -> Message | None:
    query = (
        select(Message)
        .where(*_is_due(), MESSAGE.channel.in_(channels))
        .order_by(MESSAGE.due_at, MESSAGE.id)
        .limit(1)
    )
    with db.write() as session:
        message = session.exec(query.with_for_update(skip_locked=True)).first()
        if message:
            message.leased_until, message.attempts = now() + LEASE, message.attempts + 1
        return message


def delivered(db: Database, message: Message) -> None:
    """What was given up for the same address goes too: its error is no longer true."""
    outdated = sa.and_(
        MESSAGE.site_id == message.site_id,
        MESSAGE.channel == message.channel,
        MESSAGE.target == message.target,
        MESSAGE.due_at.is_(None),
    )
    with db.write() as session:
        run(session, MESSAGES.delete().where((MESSAGE.id == message.id) | outdated))


def refused(db: Database, message: Message, error: str) -> None:
    """A fault of this one address. It is tried again for some days."""
    values = _waiting(message.attempts, error)
    with db.write() as session:
        if now() - message.created_at > GIVE_UP_AFTER:
            values |= {"due_at": None, "last_error": f"{error} The message has been given up."}
            long_given_up = (MESSAGE.due_at.is_(None), MESSAGE.created_at < now() - GIVEN_UP_KEPT)
            run(session, MESSAGES.delete().where(*long_given_up))
        run(session, MESSAGES.update().where(_still_leased(message)).values(values))


def postpone_mail(db: Database, message: Message, error: str) -> None:
    """A fault of the mail server, which all due mail would meet. Nothing is given up for it."""
    which = (MESSAGE.channel == Channel.MAIL, sa.and_(*_is_due()) | _still_leased(message))
    due = sa.select(MESSAGE.id, MESSAGE.attempts).where(*which)
    with db.write() as session:
        rows = run(session, due.with_for_update(skip_locked=True)).all()
        tries = {row.id: row.attempts + (row.id != message.id) for row in rows}
        update_each(
            session, MESSAGES, {key: _waiting(n, error) | {"attempts": n} for key, n in tries.items()}
        )


def hurry_mail(db: Database, account_id: int) -> None:
    waiting = (MESSAGE.account_id == account_id, MESSAGE.channel == Channel.MAIL, MESSAGE.due_at > now())
    with db.write() as session:
        run(session, MESSAGES.update().where(*waiting).values(due_at=now()))


def undelivered(db: Database, messages: list[Message]) -> list[Message]:
    with db.read() as session:
        return list(session.exec(select(Message).where(MESSAGE.id.in_([message.id for message in messages]))))


def backlog(db: Database, account_id: int) -> tuple[int, str | None]:
    """How many of the account's messages wait, and the error of the newest that has met one."""
    ours = MESSAGE.account_id == account_id
    errors = sa.select(MESSAGE.last_error).where(ours, MESSAGE.last_error.is_not(None))
    with db.read() as session:
        waiting = session.scalar(sa.select(sa.func.count(MESSAGE.due_at)).where(ours)) or 0
        return waiting, session.scalar(errors.order_by(MESSAGE.id.desc()).limit(1))


def hook_errors(db: Database, site_id: int) -> dict[Channel, str]:
    """Why the site's webhook or Slack has not taken its newest message."""
    query = sa.select(MESSAGE.channel, MESSAGE.last_error).where(MESSAGE.site_id == site_id)
    query = query.where(MESSAGE.channel != Channel.MAIL, MESSAGE.last_error.is_not(None))
    with db.read() as session:
        return dict(run(session, query.order_by(MESSAGE.id)).all())


def hook_works(db: Database, site_id: int, channel: Channel) -> None:
    """Its old errors are no longer true, and what waits need wait no longer."""
    its = MESSAGES.update().where(MESSAGE.site_id == site_id, MESSAGE.channel == channel)
    with db.write() as session:
        run(session, its.values(last_error=None))
        run(session, its.where(MESSAGE.due_at > now()).values(due_at=now()))


def _still_leased(message: Message) -> sa.ColumnElement[bool]:
    """No other process has taken it up since."""
    return (MESSAGE.id == message.id) & (MESSAGE.attempts == message.attempts)


def _is_due() -> list[Any]:
    paused = sa.exists().where(SITE.id == MESSAGE.site_id, SITE.paused)
    return [
        MESSAGE.due_at <= now(),
        MESSAGE.leased_until.is_(None) | (MESSAGE.leased_until <= now()),
        ~paused,
    ]


def _waiting(attempts: int, error: str) -> dict[str, Any]:
    wait = min(FIRST_WAIT * 2 ** min(attempts - 1, 20), LONGEST_WAIT)
    return {"due_at": now() + wait, "leased_until": None, "last_error": error}
