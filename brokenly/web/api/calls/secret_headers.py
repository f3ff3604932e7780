"""The headers that take Brokenly through a site's own firewall. Their values go in, and never come out."""

from datetime import datetime

from pydantic import Field

from brokenly.service.actions import secret_headers
from brokenly.store.tables.sites import Site
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.shapes import Body, Data

endpoints = Endpoints("Secret headers")


class HeadersData(Data):
    names: list[str]
    saved_at: datetime | None
    problem: str | None = Field(description="Why the saved headers cannot be sent, if they cannot.")


class NewHeader(Body):
    name: str = Field(examples=["X-Brokenly-Key"])
    value: str = Field(examples=["a-long-secret"], repr=False)


class NewHeaders(Body):
    headers: list[NewHeader] = Field(examples=[[{"name": "X-Brokenly-Key", "value": "a-long-secret"}]])


@endpoints.add("GET", "/sites/{site_id}/headers")
def get_headers(caller: Caller, site: Site) -> HeadersData:
    """Read the names of a site's secret headers."""
    return HeadersData.model_validate(secret_headers.saved_headers(caller.db, caller.settings, site))


@endpoints.add("PUT", "/sites/{site_id}/headers")
def set_headers(caller: Caller, site: Site, body: NewHeaders) -> HeadersData:
    """Save a site's secret headers, in the place of any that it had."""
    typed = [(header.name, header.value) for header in body.headers]
    secret_headers.set_headers(caller.db, caller.settings, site, typed)
    return get_headers(caller, site)


@endpoints.add("DELETE", "/sites/{site_id}/headers")
def clear_headers(caller: Caller, site: Site) -> HeadersData:
    """Delete a site's secret headers."""
    secret_headers.clear_headers(caller.db, site)
    return get_headers(caller, site)
