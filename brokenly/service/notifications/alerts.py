"""Turns what a site's jobs found into one message for each subscriber."""

from collections.abc import Callable

import orjson

from brokenly.report.alert import Alert, changes_alert, failing_scans_alert, slack_message
from brokenly.service.notifications.messages import mail_to, on_its_own, site_page, site_page_for
from brokenly.settings import Settings
from brokenly.store.database import Database
from brokenly.store.notifications import alerts, subscribers
from brokenly.store.tables.columns import now
from brokenly.store.tables.mail import AlertSettings, Channel, Message, Recipient
from brokenly.store.tables.sites import Site

FAILED_SCANS_BEFORE_AN_ALERT = 2


def queue_alerts(db: Database, settings: Settings, site_id: int | None = None) -> None:
    """For one site, or for all. Each change is told once, however many processes call this."""
    for site in alerts.sites_with_changes(db, site_id):
        with on_its_own(site):
            _queue_changes(db, settings, site)
    for site, job_id in alerts.sites_with_failed_scans(db, site_id):
        with on_its_own(site):
            _queue_failed_scans(db, settings, site, job_id)


def _queue_changes(db: Database, settings: Settings, site: Site) -> None:
    change_ids, wanted = alerts.ready_changes(db, site.id), subscribers.alert_settings(db, site.id)
    told: dict[int, frozenset[int]] = {}

    def alert_for(recipient: Recipient | None, page: str) -> Alert | None:
        news = alerts.news(db, wanted, change_ids[-1], recipient)
        if recipient:
            told[recipient.id] = news.problems
        return changes_alert(site, page, news) if news else None

    if change_ids:
        alerts.tell_changes(db, site.id, change_ids, _messages(db, settings, site, wanted, alert_for), told)


def _queue_failed_scans(db: Database, settings: Settings, site: Site, job_id: int) -> None:
    """A run of failures is told once."""
    wanted, messages = subscribers.alert_settings(db, site.id), []
    failed = [job for job in alerts.failed_in_a_row(db, site.id) if job.id <= job_id]
    weighed = sum(job.id <= wanted.failed_scan_seen for job in failed)
    if weighed < FAILED_SCANS_BEFORE_AN_ALERT <= len(failed):
        messages = _messages(
            db, settings, site, wanted, lambda _, page: failing_scans_alert(site, page, failed)
        )
    alerts.tell_failed_scan(db, wanted, job_id, messages)


def _messages(
    db: Database,
    settings: Settings,
    site: Site,
    wanted: AlertSettings,
    alert_for: Callable[[Recipient | None, str], Alert | None],
) -> list[Message]:
    """`alert_for` takes a recipient, or None for the hooks, and the status page that they can open."""
    messages = []
    for recipient in subscribers.list_recipients(db, site.id) if settings.smtp_url else []:
        if recipient.alerts and (alert := alert_for(recipient, site_page_for(db, settings, site, recipient))):
            messages.append(mail_to(db, settings, site, recipient, alert.content))
    if wanted.hooks and (alert := alert_for(None, site_page(settings, site))):
        messages += (hook_message(site, channel, alert) for channel in wanted.hooks)
    return messages


def hook_message(site: Site, channel: Channel, alert: Alert) -> Message:
    """Not yet stored."""
    body = alert.event | {"at": now()} if channel is Channel.WEBHOOK else slack_message(alert.content)
    return Message(
        account_id=site.account_id,
        site_id=site.id,
        channel=channel,
        body=orjson.dumps(body).decode(),
        due_at=now(),
    )
