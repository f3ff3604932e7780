"""A site's webhook and Slack addresses and its signing secret, which are stored encrypted."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import sqlalchemy as sa
from sqlmodel import Session, select

from brokenly.settings import Settings
from brokenly.store.accounts.credentials import SecretUnreadable, sealed, unsealed
from brokenly.store.database import Database, run
from brokenly.store.notifications.subscribers import lock_alert_settings
from brokenly.store.tables.columns import now
from brokenly.store.tables.mail import MESSAGE, MESSAGES, SEALED, AlertSettings, Channel

_COLUMNS = {Channel.WEBHOOK: ("webhook_url", "webhook_secret"), Channel.SLACK: ("slack_url",)}


@dataclass(frozen=True, slots=True)
class Hook:
    url: str = field(repr=False)
    secret: str | None = field(default=None, repr=False)


def hook_of(db: Database, settings: Settings, stored: AlertSettings, channel: Channel) -> Hook | None:
    """Raises SecretUnreadable if the key has changed."""
    if channel not in stored.hooks:
        return None
    return Hook(*(_opened(db, settings, getattr(stored, column)) for column in _COLUMNS[channel]))


def save_alert_settings(
    db: Database,
    settings: Settings,
    site_id: int,
    on_recovery: bool,
    on_move: bool,
    urls: Mapping[Channel, str | None],
) -> None:
    """A channel that is not in `urls` stays as it is."""
    with db.write() as session:
        stored = lock_alert_settings(session, site_id)
        if not stored.hooks:
            stored.news_from = now()
        stored.on_recovery, stored.on_move = on_recovery, on_move
        for channel, url in urls.items():
            old = None
            with suppress(SecretUnreadable):
                old = hook_of(db, settings, stored, channel)
            if not old or old.url != url:
                secret = (old and old.secret) or secrets.token_hex(32)
                for column, text in zip(_COLUMNS[channel], (url, secret), strict=False):
                    setattr(stored, column, SEALED + sealed(db, settings, text) if url and text else None)
                _redirect(session, site_id, channel, is_on=bool(url))


def seal_rows(db: Database, settings: Settings, which: sa.ColumnElement[bool]) -> None:
    with db.write() as session:
        for stored in session.exec(select(AlertSettings).where(which).with_for_update()).all():
            for column in (*_COLUMNS[Channel.WEBHOOK], *_COLUMNS[Channel.SLACK]):
                if (text := getattr(stored, column)) and not text.startswith(SEALED):
                    setattr(stored, column, SEALED + sealed(db, settings, text))
        run(session, MESSAGES.update().where(MESSAGE.channel != Channel.MAIL).values(target=""))


def _opened(db: Database, settings: Settings, text: str) -> str:
    if not text.startswith(SEALED):  # the first release's, until there is a key
        return text
    token = text.removeprefix(SEALED)
    # Any command encrypts the first release's, and one that lacks the server's variable uses the key file.
    with suppress(SecretUnreadable):
        return unsealed(db, settings.model_copy(update={"secret_key": None}), token)
    return unsealed(db, settings, token, "address")


def _redirect(session: Session, site_id: int, channel: Channel, is_on: bool) -> None:
    """What could not be delivered follows a corrected address, and goes with a removed one."""
    change = (
        MESSAGES.update().values(target="", due_at=now(), last_error=None) if is_on else MESSAGES.delete()
    )
    run(session, change.where(MESSAGE.site_id == site_id, MESSAGE.channel == channel))
