"""The account's key for YouTube's Data API. It goes in, and never comes out."""

from datetime import datetime

from pydantic import Field

from brokenly.service.actions import youtube
from brokenly.service.actions.amazon import CredentialSource
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.shapes import Body, Data

endpoints = Endpoints("YouTube")


class YouTubeData(Data):
    source: CredentialSource = Field(description="Whose key the account's scans use.")
    saved_at: datetime | None
    problem: str | None


class NewKey(Body):
    key: str = Field(examples=["AIzaExample"], repr=False)


@endpoints.add("GET", "/youtube")
def get_youtube(caller: Caller) -> YouTubeData:
    """Read whether there is a key to read channels with."""
    return YouTubeData.model_validate(youtube.connection(caller.db, caller.settings, caller.account_id))


@endpoints.add("PUT", "/youtube")
def connect_youtube(caller: Caller, body: NewKey) -> YouTubeData:
    """Save a key, in the place of any other."""
    youtube.connect(caller.db, caller.settings, caller.account_id, body.key)
    return get_youtube(caller)


@endpoints.add("DELETE", "/youtube")
def disconnect_youtube(caller: Caller) -> YouTubeData:
    """Delete the saved key."""
    youtube.disconnect(caller.db, caller.account_id)
    return get_youtube(caller)
