"""A site's connection to its WordPress. The password goes in, and never comes out."""

from dataclasses import asdict
from datetime import datetime

from pydantic import Field

from brokenly.service.actions import wordpress
from brokenly.store.tables.sites import Site
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.shapes import Body, Data, Query

endpoints = Endpoints("WordPress")


class WordPressData(Data):
    connected: bool
    user: str | None = None
    name: str | None = None
    address: str | None = Field(None, description="The only one to which the password is sent.")
    saved_at: datetime | None = None
    limits: list[str] = Field([], description="What this user cannot edit.")
    problem: str | None = None


class NewLogin(Body):
    user: str = Field(examples=["admin"])
    password: str = Field(description="An application password.", examples=["abcd efgh ijkl"], repr=False)


class WhetherToTest(Query):
    test: bool = Field(False, description="Ask WordPress whether the password still works.")


@endpoints.add("GET", "/sites/{site_id}/wordpress")
def get_wordpress(caller: Caller, site: Site, query: WhetherToTest) -> WordPressData:
    """Read whether the site is connected."""
    read = wordpress.test if query.test else wordpress.connection
    return _data(read(caller.db, caller.settings, site))


@endpoints.add("PUT", "/sites/{site_id}/wordpress")
def connect_wordpress(caller: Caller, site: Site, body: NewLogin) -> WordPressData:
    """Test an application password, and save it."""
    return _data(wordpress.connect(caller.db, caller.settings, site, body.user, body.password))


@endpoints.add("DELETE", "/sites/{site_id}/wordpress")
def disconnect_wordpress(caller: Caller, site: Site) -> WordPressData:
    """Delete the saved password. `problem` says if one that was made by approving could not be revoked."""
    return WordPressData(connected=False, problem=wordpress.disconnect(caller.db, caller.settings, site))


def _data(connection: wordpress.WordPressConnection | None) -> WordPressData:
    return WordPressData(connected=connection is not None, **(asdict(connection) if connection else {}))
