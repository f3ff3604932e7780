"""The publisher IDs that a site counts as its own."""

from pydantic import Field

from brokenly.model.options import Line
from brokenly.rules.affiliate.audit import IdUse
from brokenly.service.actions.own_ids import set_own_ids
from brokenly.store.scanning import audits
from brokenly.store.tables.sites import Site
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.shapes import Body, Data

endpoints = Endpoints("Commission audit")


class OwnIds(Data):
    own_ids: dict[str, list[str]] = Field(description="By scope: what was learnt, with the corrections.")
    corrected_ids: dict[str, list[str]]
    uses: list[IdUse] = Field(description="Every ID on the site, the most used first.")


class Corrections(Body):
    corrected_ids: dict[Line, list[Line]] = Field(max_length=1000, examples=[{"amazon.com": ["myblog-20"]}])


@endpoints.add("GET", "/sites/{site_id}/ids")
def get_own_ids(caller: Caller, site: Site) -> OwnIds:
    """Read the site's own publisher IDs, and all that it uses."""
    uses = sorted(
        audits.id_uses(caller.db, site.id), key=lambda use: (-use.links, use.scope, use.publisher_id)
    )
    return OwnIds(own_ids=site.own_ids, corrected_ids=site.corrected_ids, uses=uses)


@endpoints.add("PUT", "/sites/{site_id}/ids")
def correct_own_ids(caller: Caller, site: Site, body: Corrections) -> OwnIds:
    """Say which IDs are the site's own.

    This replaces earlier corrections, and the warnings follow at once. A scope left out is learnt.
    """
    left_out = dict.fromkeys(site.corrected_ids.keys() - body.corrected_ids.keys())
    return get_own_ids(caller, set_own_ids(caller.db, site, left_out | body.corrected_ids))
