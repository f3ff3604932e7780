"""Who gets a site's digests and alerts."""

from pydantic import Field

from brokenly.model.options import Line
from brokenly.model.schedule import DigestFrequency
from brokenly.rules.calendar import check_zone
from brokenly.service.actions import subscribers
from brokenly.store.notifications import subscribers as stored
from brokenly.store.tables.mail import Recipient
from brokenly.store.tables.sites import Site
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.inputs import blaming
from brokenly.web.api.shapes import Body, Data, Deleted, Paged, Paging

endpoints = Endpoints("Recipients")


class RecipientData(Data):
    id: int
    address: str
    time_zone: str
    digest: DigestFrequency
    alerts: bool


class RecipientList(Paged):
    recipients: list[RecipientData]


class NewRecipient(Body):
    address: Line = Field(examples=["editor@example.com"])
    time_zone: Line | None = Field(
        None, description="The account's, if left out.", examples=["Europe/London"]
    )
    digest: DigestFrequency = DigestFrequency.WEEKLY
    alerts: bool = True


@endpoints.add("GET", "/sites/{site_id}/recipients")
def list_recipients(caller: Caller, site: Site, query: Paging) -> RecipientList:
    """List who gets the site's mail."""
    everyone = stored.list_recipients(caller.db, site.id)
    page = [RecipientData.model_validate(one) for one in everyone[query.offset :][: query.limit]]
    return RecipientList(recipients=page, **query.of(len(everyone)))


@endpoints.add("POST", "/sites/{site_id}/recipients", status=201)
def add_recipient(caller: Caller, site: Site, body: NewRecipient) -> RecipientData:
    """Add a recipient, or change the choices of one who is there."""
    with blaming("time_zone"):
        zone = body.time_zone and check_zone(body.time_zone)
    added = subscribers.add_recipient(caller.db, site, body.address, zone, body.digest, body.alerts)
    return RecipientData.model_validate(added)


@endpoints.add("DELETE", "/sites/{site_id}/recipients/{recipient_id}")
def remove_recipient(caller: Caller, site: Site, recipient: Recipient) -> Deleted:
    """Remove a recipient."""
    subscribers.remove_recipient(caller.db, site, recipient.id)
    return Deleted(id=recipient.id)
