"""Choosing who hears of a site: recipients of mail, a webhook and Slack."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from brokenly.model.errors import InvalidInput
from brokenly.model.schedule import DigestFrequency
from brokenly.rules.calendar import check_zone
from brokenly.rules.urls import urls
from brokenly.settings import Settings
from brokenly.store.accounts import accounts
from brokenly.store.accounts.credentials import SecretUnreadable
from brokenly.store.database import Database
from brokenly.store.notifications import hooks, subscribers
from brokenly.store.notifications.outbox import hook_errors
from brokenly.store.tables.mail import Channel, Recipient
from brokenly.store.tables.sites import Site

MAX_TYPED = 2000


class AlertChoices(NamedTuple):
    on_recovery: bool
    on_move: bool
    hooks: dict[Channel, hooks.Hook]
    unreadable: set[Channel]  # they are set, but the key does not fit
    errors: dict[Channel, str]


def check_address(text: str) -> str:
    """The bare address in lower case, also when it was pasted with a name or as a mailto: link."""
    from email_validator import EmailNotValidError, validate_email

    typed = text.strip().removeprefix("mailto:")
    try:
        if len(typed) > MAX_TYPED:
            raise EmailNotValidError("It is too long.")
        # The last option admits the .test domain, and stops any DNS look-up.
        found = validate_email(typed, allow_display_name=True, test_environment=True)
    except EmailNotValidError as error:
        raise InvalidInput(f"{text[:100]!r} is not a mail address. {error}", "address") from None
    return (found.ascii_email or found.normalized).lower()


def add_recipient(
    db: Database,
    site: Site,
    address: str,
    time_zone: str | None = None,
    digest: DigestFrequency = DigestFrequency.WEEKLY,
    alerts: bool = True,
) -> Recipient:
    """Replaces all the address's choices if it is there already. The time zone defaults to the account's."""
    zone = time_zone or accounts.get_account(db, site.account_id).time_zone
    return save_choices(db, site, address, zone, DigestFrequency(digest), alerts)


def save_choices(
    db: Database,
    site: Site,
    address: str,
    time_zone: str | None,
    digest: DigestFrequency | None,
    alerts: bool | None,
) -> Recipient:
    """Adds the address if it is new, and changes only what is given: whoever unsubscribed stays so."""
    address, zone = check_address(address), check_zone(time_zone) if time_zone else None
    return subscribers.save_recipient(db, site.id, address, zone, digest, alerts)


def is_heard(db: Database, settings: Settings, site_id: int) -> bool:
    """Whether news of the site can reach anyone. Recipients count only if there is a mail server."""
    if settings.smtp_url:
        return subscribers.has_subscribers(db, site_id)
    return bool(subscribers.alert_settings(db, site_id).hooks)


def remove_recipient(db: Database, site: Site, recipient_id: int) -> None:
    subscribers.remove_recipient(db, site.id, recipient_id)


def alert_choices(db: Database, settings: Settings, site_id: int) -> AlertChoices:
    stored, errors = subscribers.alert_settings(db, site_id), hook_errors(db, site_id)
    readable, unreadable = {}, set()
    for channel in stored.hooks:
        try:
            if hook := hooks.hook_of(db, settings, stored, channel):
                readable[channel] = hook
        except SecretUnreadable as error:
            errors[channel] = str(error)
            unreadable.add(channel)
    return AlertChoices(stored.on_recovery, stored.on_move, readable, unreadable, errors)


def set_alert_settings(
    db: Database,
    settings: Settings,
    site: Site,
    on_recovery: bool,
    on_move: bool,
    typed: Mapping[Channel, str | None],
) -> None:
    """An empty address turns its channel off, and one left out stays. A webhook keeps its secret while on."""
    checked = {channel: _check_url(text, f"{channel}_url") for channel, text in typed.items()}
    hooks.save_alert_settings(db, settings, site.id, on_recovery, on_move, checked)


def _check_url(text: str | None, field: str) -> str | None:
    typed = (text or "").strip()
    if not typed:
        return None
    url = urls.requestable(typed) if len(typed) <= MAX_TYPED else None
    if not url:
        raise InvalidInput(f"{field}: give a full address that starts with https:// or http://.", field)
    if "@" in urlsplit(url).netloc:
        raise InvalidInput(f"{field}: a user name or password in the address is not supported.", field)
    return url
