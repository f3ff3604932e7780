"""Turns what a site's jobs found into one message for each subscriber."""

import orjson

from brokenly.report.alert import Alert, changes_alert, failing_scans_alert, slack_message
from brokenly.service.notifications.messages import mail_to, on_its_own, site_page
from brokenly.settings import Settings
from brokenly.store.database import Database
from brokenly.store.notifications import alerts, subscribers
from brokenly.store.tables.columns import now
from brokenly.store.tables.mail import AlertSettings, Channel, Message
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
    change_ids, messages = alerts.ready_changes(db, site.id), []
    if change_ids and subscribers.has_subscribers(db, site.id):
        wanted = subscribers.alert_settings(db, site.id)
        if news := alerts.news(db, wanted, change_ids[-1]):
            messages = _messages(
                db, settings, site, wanted, changes_alert(site, site_page(settings, site), news)
            )
    alerts.tell_changes(db, site.id, change_ids, messages)


def _queue_failed_scans(db: Database, settings: Settings, site: Site, job_id: int) -> None:
    """A run of failures is told once."""
    wanted, messages = subscribers.alert_settings(db, site.id), []
    failed = [job for job in alerts.failed_in_a_row(db, site.id) if job.id <= job_id]
    weighed = sum(job.id <= wanted.failed_scan_seen for job in failed)
    if weighed < FAILED_SCANS_BEFORE_AN_ALERT <= len(failed):
        alert = failing_scans_alert(site, site_page(settings, site), failed)
        messages = _messages(db, settings, site, wanted, alert)
    alerts.tell_failed_scan(db, wanted, job_id, messages)


def _messages(
    db: Database, settings: Settings, site: Site, wanted: AlertSettings, alert: Alert
) -> list[Message]:
    recipients = subscribers.list_recipients(db, site.id) if settings.smtp_url else []
    mail = [mail_to(settings, site, recipient, alert.content) for recipient in recipients if recipient.alerts]
    hooks = [
        (Channel.WEBHOOK, wanted.webhook_url, alert.event | {"at": now()}),
        (Channel.SLACK, wanted.slack_url, slack_message(alert.content)),
    ]
    return mail + [
        Message(
            account_id=site.account_id,
            site_id=site.id,
            channel=channel,
            target=url,
            body=orjson.dumps(body).decode(),
            due_at=now(),
        )
        for channel, url, body in hooks
        if url
    ]
