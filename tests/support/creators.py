"""A stand-in for Amazon's Creators API, at its real addresses, with the field names of Amazon's SDK."""

import json
from itertools import count
from urllib.parse import parse_qsl

import pytest

from brokenly.rules.amazon.credentials import Credential
from brokenly.store.accounts.amazon_credentials import save_credential
from tests.support.internet import Reply

GET_ITEMS = "https://creatorsapi.amazon/catalog/v1/getItems"
TOKEN_URLS = {
    "3.1": "https://api.amazon.com/auth/o2/token",
    "3.2": "https://api.amazon.co.uk/auth/o2/token",
    "3.3": "https://api.amazon.co.jp/auth/o2/token",
    "2.2": "https://creatorsapi.auth.eu-south-2.amazoncognito.com/oauth2/token",
}
CLIENT, SECRET = "amzn1.client.campfire", "s3cret-of-the-campfire"
_TYPES = {
    400: "ValidationException",
    401: "UnauthorizedException",
    403: "AccessDeniedException",
    404: "ResourceNotFoundException",
    429: "ThrottleException",
    500: "InternalServerException",
}
_REQUEST_FIELDS = {"partnerTag", "itemIds", "itemIdType", "marketplace", "resources"}
_RESOURCES = {"offersV2.listings.availability", "offersV2.listings.isBuyBoxWinner", "parentASIN"}


def asin(number):
    return f"B0CAMP{number:04}"


def answer(body, status=200):
    return Reply(status, json.dumps(body), {"content-type": "application/json"})


def refusal(status, **fields):
    """Its message repeats the secret, as a careless server might."""
    return answer({"type": _TYPES[status], "message": f"Refused {SECRET}", **fields}, status)


def offered(*kinds, featured=True):
    return {
        "offersV2": {"listings": [{"isBuyBoxWinner": featured, "availability": {"type": k}} for k in kinds]}
    }


class Creators:
    """`catalogue` maps an ASIN to an item's fields or to an error code. Any other is in stock."""

    def __init__(self, internet):
        self.catalogue = {}
        self.secrets = {CLIENT: SECRET}
        self.tags = {"campfire-20", "campfire-21"}
        self.token_life = 3600
        self.tokens = {}
        self.calls = []
        self.interfere = lambda call: None
        self._serials = count()
        internet.routes[GET_ITEMS] = self._get_items
        internet.routes |= dict.fromkeys(TOKEN_URLS.values(), self._grant)

    @property
    def sizes(self):
        return [len(call["itemIds"]) for call in self.calls]

    def _grant(self, request):
        cognito = "cognito" in request.host
        asked = dict(parse_qsl(request.body.decode())) if cognito else json.loads(request.body)
        scope = "creatorsapi/default" if cognito else "creatorsapi::default"
        if (asked["grant_type"], asked["scope"]) != ("client_credentials", scope):
            return answer({"error": "invalid_scope"}, 400)
        if self.secrets.get(asked["client_id"]) != asked["client_secret"]:
            return answer({"error": "invalid_client"}, 401)
        token = f"Atc|{next(self._serials)}"
        self.tokens[f"Bearer {token}" + (", Version 2.2" if cognito else "")] = asked["client_id"]
        return answer({"access_token": token, "token_type": "bearer", "expires_in": self.token_life})

    def _get_items(self, request):
        asked = json.loads(request.body)
        client = self.tokens.get(request.headers["authorization"])
        call = asked | {"store": request.headers["x-marketplace"], "client": client, "at": request.at}
        self.calls.append(call)
        if reply := self.interfere(call):
            return reply
        if not client:
            return refusal(401, reason="TokenExpired")
        known_fields = set(asked) <= _REQUEST_FIELDS and set(asked["resources"]) <= _RESOURCES
        if not (known_fields and 1 <= len(asked["itemIds"]) <= 10):
            return refusal(400, reason="FieldValidationFailed")
        if asked["partnerTag"] not in self.tags:
            return refusal(400, reason="InvalidPartnerTag")
        entries = {one: self.catalogue.get(one, offered("IN_STOCK")) for one in reversed(asked["itemIds"])}
        items = [{"asin": one, **entry} for one, entry in entries.items() if isinstance(entry, dict)]
        errors = [
            {"code": entry, "message": f"The ItemId {one} cannot be served."}
            for one, entry in entries.items()
            if isinstance(entry, str)
        ]
        if not items:
            return refusal(404, resourceType="Item", resourceId=asked["itemIds"][0])
        return answer({"itemsResult": {"items": items}} | ({"errors": errors} if errors else {}))


@pytest.fixture
def creators(internet):
    return Creators(internet)


@pytest.fixture
def connected(db, settings, account, creators):
    save_credential(db, settings, account.id, Credential(CLIENT, SECRET, "3.1"))
    return creators
