"""Who hears of a site's changes."""

import sqlalchemy as sa
from sqlmodel import Session, col, func, select

from brokenly.model.errors import InvalidInput, NotFound
from brokenly.model.schedule import DigestFrequency
from brokenly.rules.calendar import next_digest
from brokenly.store.database import Database, owned_row, run
from brokenly.store.sites import lock_site
from brokenly.store.tables.accounts import Account
from brokenly.store.tables.columns import now
from brokenly.store.tables.mail import AlertSettings, Message, Recipient
from brokenly.store.tables.sites import Site

MAX_RECIPIENTS = 100


def has_subscribers(db: Database, site_id: int) -> bool:
    return bool(alert_settings(db, site_id).hooks) or any(
        recipient.subscribed for recipient in list_recipients(db, site_id)
    )


def list_recipients(db: Database, site_id: int) -> list[Recipient]:
    query = select(Recipient).where(Recipient.site_id == site_id).order_by(col(Recipient.address))
    with db.read() as session:
        return list(session.exec(query))


def save_recipient(
    db: Database,
    site_id: int,
    address: str,
    zone: str | None,
    digest: DigestFrequency | None,
    alerts: bool | None,
) -> Recipient:
    """A choice that is None stays as it is. A new recipient has the defaults, and the account's zone."""
    ours = Recipient.site_id == site_id
    with db.write() as session:
        site = lock_site(session, site_id)
        recipient = session.exec(select(Recipient).where(ours, Recipient.address == address)).first()
        if not recipient:
            if session.exec(select(func.count(col(Recipient.id))).where(ours)).one() >= MAX_RECIPIENTS:
                raise InvalidInput(f"A site can have {MAX_RECIPIENTS} recipients at most.", "address")
            usual = session.get_one(Account, site.account_id).time_zone
            recipient = Recipient(site_id=site_id, address=address, time_zone=usual)
            session.add(recipient)
        timing = digest or recipient.digest, zone or recipient.time_zone
        if timing != (recipient.digest, recipient.time_zone) or not recipient.next_digest_at:
            recipient.next_digest_at = next_digest(now(), *timing)
        recipient.digest, recipient.time_zone = timing
        recipient.alerts = recipient.alerts if alerts is None else alerts
        return recipient


def remove_recipient(db: Database, site_id: int, recipient_id: int) -> None:
    with db.write() as session:
        lock_site(session, site_id)
        session.delete(owned_row(session, Recipient, recipient_id, "recipient", site_id=site_id))


def subscription(db: Database, token: str) -> tuple[Recipient, Site]:
    with db.read() as session:
        found = session.exec(select(Recipient, Site).join(Site).where(Recipient.token == token)).first()
    if not found:
        raise NotFound("This unsubscribe link does not exist, or its address has been removed already.")
    return found[0], found[1]


def subscriptions_of(db: Database, account_id: int, addresses: set[str]) -> list[tuple[Recipient, Site]]:
    query = select(Recipient, Site).join(Site)
    query = query.where(Site.account_id == account_id, col(Recipient.address).in_(addresses))
    with db.read() as session:
        return list(session.exec(query.order_by(col(Site.domain))))


def unsubscribe(db: Database, token: str) -> None:
    """Stops all of the site's mail, queued mail too. The row stays, so a second click is no error."""
    recipient, site = subscription(db, token)
    silent = {"digest": DigestFrequency.OFF, "alerts": False, "next_digest_at": None}
    with db.write() as session:
        lock_site(session, site.id)
        run(session, sa.update(Recipient).where(col(Recipient.id) == recipient.id).values(silent))
        run(session, sa.delete(Message).where(col(Message.recipient_id) == recipient.id))


def alert_settings(db: Database, site_id: int) -> AlertSettings:
    with db.read() as session:
        return _settings_of(session, site_id)


def lock_alert_settings(session: Session, site_id: int) -> AlertSettings:
    lock_site(session, site_id)
    settings = _settings_of(session, site_id)
    session.add(settings)
    return settings


def _settings_of(session: Session, site_id: int) -> AlertSettings:
    stored = session.exec(select(AlertSettings).where(AlertSettings.site_id == site_id)).first()
    return stored or AlertSettings(site_id=site_id)
