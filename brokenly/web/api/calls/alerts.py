"""What is worth an alert, and where it goes besides mail."""

from pydantic import Field

from brokenly.service.actions import subscribers
from brokenly.store.notifications.subscribers import alert_settings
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


class AlertChanges(Body):
    on_recovery: bool = Field(False, description="Also tell when a link works again.")
    on_move: bool = Field(False, description="Also tell when a link lands on a different page.")
    webhook_url: str | None = Field(None, description="Null turns it off.")
    slack_url: str | None = Field(None, description="An incoming webhook. Null turns it off.")


@endpoints.add("GET", "/sites/{site_id}/alerts")
def get_alerts(caller: Caller, site: Site) -> AlertsData:
    """Read the site's alert settings."""
    return AlertsData.model_validate(alert_settings(caller.db, site.id))


@endpoints.add("PATCH", "/sites/{site_id}/alerts")
def change_alerts(caller: Caller, site: Site, body: AlertChanges) -> AlertsData:
    """Change the alert settings that are given, and keep the others."""
    kept = get_alerts(caller, site).model_dump(exclude={"webhook_secret"})
    wanted = kept | body.model_dump(exclude_unset=True)
    return AlertsData.model_validate(subscribers.set_alert_settings(caller.db, site, **wanted))
