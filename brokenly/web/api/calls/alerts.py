"""What is worth an alert, and where it goes besides mail."""

from typing import Literal

from pydantic import Field

from brokenly.service.actions import subscribers
from brokenly.service.notifications.outbox import send_test
from brokenly.store.notifications.outbox import hook_errors
from brokenly.store.notifications.subscribers import alert_settings
from brokenly.store.tables.mail import Channel
from brokenly.store.tables.sites import Site
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.shapes import Body, Data

endpoints = Endpoints("Alerts")


class AlertsData(Data):
    on_recovery: bool
    on_move: bool
    webhook_url: str | None
    webhook_secret: str | None = Field(description="Signs what the webhook is sent.")
    slack_url: str | None
    webhook_error: str | None = Field(None, description="Why its newest message has not been taken.")
    slack_error: str | None = None


class HookChoice(Body):
    channel: Literal["webhook", "slack"]


class AlertChanges(Body):
    on_recovery: bool = Field(False, description="Also tell when a link works again.")
    on_move: bool = Field(False, description="Also tell when a link lands on a different page.")
    webhook_url: str | None = Field(None, description="Null turns it off.")
    slack_url: str | None = Field(None, description="An incoming webhook. Null turns it off.")


@endpoints.add("GET", "/sites/{site_id}/alerts")
def get_alerts(caller: Caller, site: Site) -> AlertsData:
    """Read the site's alert settings."""
    errors = {f"{channel}_error": error for channel, error in hook_errors(caller.db, site.id).items()}
    return AlertsData.model_validate(alert_settings(caller.db, site.id).model_dump() | errors)


@endpoints.add("PATCH", "/sites/{site_id}/alerts")
def change_alerts(caller: Caller, site: Site, body: AlertChanges) -> AlertsData:
    """Change the alert settings that are given, and keep the others."""
    kept = get_alerts(caller, site).model_dump(include=set(AlertChanges.model_fields))
    wanted = kept | body.model_dump(exclude_unset=True)
    subscribers.set_alert_settings(caller.db, site, **wanted)
    return get_alerts(caller, site)


@endpoints.add("POST", "/sites/{site_id}/alerts/test")
def send_test_alert(caller: Caller, site: Site, body: HookChoice) -> AlertsData:
    """Post a test to the webhook or to Slack, and say why if it is not taken."""
    send_test(caller.db, caller.settings, site, Channel(body.channel))
    return get_alerts(caller, site)
