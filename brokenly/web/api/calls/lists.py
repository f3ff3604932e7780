"""Lists of links, sent as text, CSV or xlsx."""

from pydantic import Field

from brokenly.rules.lists.reading import MAX_LIST_BYTES
from brokenly.service.actions import lists
from brokenly.store.tables.sites import Site
from brokenly.web.api.calls.jobs import JobData
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.shapes import Query

endpoints = Endpoints("Lists")


class ListName(Query):
    name: str = Field("Pasted links", description="The new site's `domain` is `list:` and this.")


@endpoints.add("POST", "/lists", status=201, max_body=MAX_LIST_BYTES)
def create_list(caller: Caller, query: ListName, body: bytes) -> JobData:
    """Add a list as a site, with no schedule, and scan it."""
    site, job = lists.add_list(caller.db, caller.account_id, query.name, body)
    return JobData.of(job, site)


@endpoints.add("PUT", "/sites/{site_id}/list", status=202, max_body=MAX_LIST_BYTES)
def replace_list(caller: Caller, site: Site, body: bytes) -> JobData:
    """Replace a list with a newer one, and scan it."""
    return JobData.of(lists.replace_list(caller.db, site, body), site)
