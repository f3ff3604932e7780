"""Choosing who hears of a site: recipients of mail, a webhook and Slack."""

from urllib.parse import urlsplit

from brokenly.model.errors import InvalidInput
from brokenly.model.schedule import DigestFrequency
from brokenly.rules.calendar import check_zone
from brokenly.rules.urls import urls
from brokenly.settings import Settings
from brokenly.store.accounts import accounts
from brokenly.store.database import Database
from brokenly.store.notifications import subscribers
from brokenly.store.tables.mail import AlertSettings, Recipient
from brokenly.store.tables.sites import Site

MAX_TYPED = 2000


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
    """Updates the address's choices if it is there already. The time zone defaults to the account's."""
    address = check_address(address)
    zone = check_zone(time_zone) if time_zone else accounts.get_account(db, site.account_id).time_zone
    return subscribers.save_recipient(db, site.id, address, zone, DigestFrequency(digest), alerts)


def is_heard(db: Database, settings: Settings, site_id: int) -> bool:
    """Whether news of the site can reach anyone. Recipients count only if there is a mail server."""
    if settings.smtp_url:
        return subscribers.has_subscribers(db, site_id)
    return bool(subscribers.alert_settings(db, site_id).hooks)


def remove_recipient(db: Database, site: Site, recipient_id: int) -> None:
    subscribers.remove_recipient(db, site.id, recipient_id)


def set_alert_settings(
    db: Database, site: Site, on_recovery: bool, on_move: bool, webhook_url: str | None, slack_url: str | None
) -> AlertSettings:
    """An empty URL turns that channel off. A webhook keeps its secret until then."""
    webhook, slack = _check_url(webhook_url, "webhook_url"), _check_url(slack_url, "slack_url")
    return subscribers.save_alert_settings(db, site.id, on_recovery, on_move, webhook, slack)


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
