"""The account's credentials for Amazon's Creators API. They go in, and never come out."""

from datetime import datetime

from pydantic import Field

from brokenly.rules.amazon.credentials import DEFAULT_VERSION, AmazonRegion
from brokenly.service.actions import amazon
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.shapes import Body, Data, Query

endpoints = Endpoints("Amazon")


class CredentialData(Data):
    region: AmazonRegion
    version: str | None = Field(description="Null if the credential cannot be decrypted.")
    saved_at: datetime


class OutcomeData(Data):
    region: AmazonRegion
    code: str = Field(description="`accepted`, or the code of a notice.")
    message: str
    at: datetime


class AmazonData(Data):
    source: amazon.CredentialSource = Field(description="Whose credentials the account's scans use.")
    credentials: list[CredentialData]
    outcomes: list[OutcomeData] = Field(description="What came of each credential's last use.")
    problem: str | None


class NewCredential(Body):
    credential_id: str = Field(examples=["amzn1.application-oa2-client.example"])
    secret: str = Field(examples=["example-secret"], repr=False)
    version: str = Field(DEFAULT_VERSION, description="3.1 (Americas), 3.2 (Europe) or 3.3 (Far East).")


class WhichRegion(Query):
    region: AmazonRegion | None = Field(None, description="Every region, if left out.")


@endpoints.add("GET", "/amazon")
def get_amazon(caller: Caller) -> AmazonData:
    """Read whether Amazon's Creators API is connected."""
    found = amazon.connection(caller.db, caller.settings, caller.account_id)
    return AmazonData(
        source=found.source,
        credentials=[CredentialData.model_validate(saved) for saved in found.credentials],
        outcomes=[
            OutcomeData(region=region, code=outcome.code, message=outcome.message, at=outcome.at)
            for region, outcome in found.outcomes.items()
        ],
        problem=found.problem,
    )


@endpoints.add("PUT", "/amazon")
def connect_amazon(caller: Caller, body: NewCredential) -> AmazonData:
    """Try a credential and save it, in the place of any for the same region."""
    amazon.connect(
        caller.db, caller.settings, caller.account_id, body.credential_id, body.secret, body.version
    )
    return get_amazon(caller)


@endpoints.add("DELETE", "/amazon")
def disconnect_amazon(caller: Caller, query: WhichRegion) -> AmazonData:
    """Delete saved credentials."""
    amazon.disconnect(caller.db, caller.account_id, query.region)
    return get_amazon(caller)
