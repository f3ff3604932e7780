"""The publisher IDs that a site counts as its own."""

from typing import Annotated

from pydantic import Field

from brokenly.model.errors import InvalidInput
from brokenly.model.options import Line
from brokenly.rules.affiliate.audit import IdUse
from brokenly.rules.amazon.urls import amazon_store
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
    corrected_ids: dict[Line, Annotated[list[Line], Field(max_length=200)]] = Field(
        max_length=1000, examples=[{"amazon.com": ["myblog-20"]}]
    )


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
    known = {use.scope for use in audits.id_uses(caller.db, site.id)} | site.corrected_ids.keys()
    for scope in body.corrected_ids:
        if scope not in known and amazon_store(f"https://www.{scope}/") != scope:
            message = f"{scope!r} is neither an Amazon store, such as amazon.com, nor a scope in `uses`."
            raise InvalidInput(message, "corrected_ids")
    return get_own_ids(caller, audits.correct_ids(caller.db, site.id, body.corrected_ids))
