"""What is worth an alert, and where it goes besides mail."""

from typing import Literal

from pydantic import Field

from brokenly.service.actions import subscribers
from brokenly.service.notifications.outbox import send_test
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
    chosen = subscribers.alert_choices(caller.db, caller.settings, site.id)
    webhook, slack = chosen.hooks.get(Channel.WEBHOOK), chosen.hooks.get(Channel.SLACK)
    return AlertsData(
        on_recovery=chosen.on_recovery,
        on_move=chosen.on_move,
        webhook_url=webhook.url if webhook else None,
        webhook_secret=webhook.secret if webhook else None,
        slack_url=slack.url if slack else None,
        webhook_error=chosen.errors.get(Channel.WEBHOOK),
        slack_error=chosen.errors.get(Channel.SLACK),
    )


@endpoints.add("PATCH", "/sites/{site_id}/alerts")
def change_alerts(caller: Caller, site: Site, body: AlertChanges) -> AlertsData:
    """Change the alert settings that are given, and keep the others."""
    given = body.model_dump(exclude_unset=True)
    wanted = get_alerts(caller, site).model_copy(update=given)
    urls = {channel: given[f"{channel}_url"] for channel in Channel if f"{channel}_url" in given}
    subscribers.set_alert_settings(caller.db, caller.settings, site, wanted.on_recovery, wanted.on_move, urls)
    return get_alerts(caller, site)


@endpoints.add("POST", "/sites/{site_id}/alerts/test")
def send_test_alert(caller: Caller, site: Site, body: HookChoice) -> AlertsData:
    """Post a test to the webhook or to Slack, and say why if it is not taken."""
    send_test(caller.db, caller.settings, site, Channel(body.channel))
    return get_alerts(caller, site)
