"""Who hears of a site, and the messages that wait to reach them."""

import secrets
from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlmodel import Field

from brokenly.model.schedule import DigestFrequency
from brokenly.store.tables.columns import NEVER_REUSE_IDS, Stored, choice, key, owner, stamp, table_of, text

SEALED = "sealed:"  # begins a value that is encrypted


def _token() -> str:
    return secrets.token_urlsafe(24)


class Recipient(Stored, table=True):
    __table_args__ = (sa.UniqueConstraint("site_id", "address"), NEVER_REUSE_IDS)

    id: int = key()
    site_id: int = owner("site", index=False)
    address: str = text()
    time_zone: str = "UTC"
    digest: DigestFrequency = choice(DigestFrequency, default=DigestFrequency.WEEKLY)
    alerts: bool = True
    token: str = text(default_factory=_token, unique=True)  # good only for unsubscribing
    view_token: str = text(default_factory=_token, unique=True, index=True)  # opens the site, read-only
    news_from: datetime = stamp()  # an older problem is no news to them
    next_digest_at: datetime | None = Field(default=None, index=True)
    last_digest_at: datetime | None = None

    @property
    def subscribed(self) -> bool:
        return self.alerts or self.digest is not DigestFrequency.OFF


class Told(Stored, table=True):
    """A recipient has heard of a target's present problem."""

    recipient_id: int = owner("recipient", index=False, primary_key=True)
    target_id: int = owner("target", primary_key=True)


class Channel(StrEnum):
    MAIL = "mail"
    WEBHOOK = "webhook"
    SLACK = "slack"


class AlertSettings(Stored, table=True):
    __tablename__ = "alert_settings"
    __table_args__ = (sa.UniqueConstraint("site_id"),)

    id: int = key()
    site_id: int = owner("site", index=False)
    on_recovery: bool = False
    on_move: bool = False
    # These three are encrypted: see store/notifications/hooks.py.
    webhook_url: str | None = text(default=None)
    webhook_secret: str | None = None
    slack_url: str | None = text(default=None)
    news_from: datetime | None = None  # when the webhook or Slack began to listen
    failed_scan_seen: int = 0  # the latest failed scan that has been weighed for an alert

    @property
    def hooks(self) -> list[Channel]:
        addresses = {Channel.WEBHOOK: self.webhook_url, Channel.SLACK: self.slack_url}
        return [channel for channel, url in addresses.items() if url]


class Message(Stored, table=True):
    """It is deleted once it has been delivered."""

    __tablename__ = "outbox"
    __table_args__ = NEVER_REUSE_IDS

    id: int = key()
    account_id: int = owner("account")
    site_id: int = owner("site")
    recipient_id: int | None = owner("recipient", default=None)
    channel: Channel = choice(Channel)
    target: str = text(default="")  # a mail address. A hook's is looked up when it is posted to
    reference: str = Field(default_factory=lambda: secrets.token_hex(16))  # the same at every attempt
    subject: str = text(default="")
    body: str = text()  # a mail's plain text, or JSON
    html: str = text(default="")
    unsubscribe_url: str = text(default="")
    created_at: datetime = stamp()

    due_at: datetime | None = Field(default=None, index=True)  # None: given up
    leased_until: datetime | None = None
    attempts: int = 0  # fences writes: only the latest lease may make them
    last_error: str | None = text(default=None)


MESSAGES, TOLD_ROWS = table_of(Message), table_of(Told)
MESSAGE, TOLD = MESSAGES.c, TOLD_ROWS.c
