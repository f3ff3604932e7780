"""Stands in for Google's token service and the Analytics Data API."""

import json
from functools import cache
from urllib.parse import parse_qs

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth import jwt

from tests.support.internet import Reply

PROPERTY = "312345678"
EMAIL = "reader@campfire.iam.gserviceaccount.com"
TOKEN_URL = "https://oauth2.googleapis.com/token"
REPORT_URL = f"https://analyticsdata.googleapis.com/v1beta/properties/{PROPERTY}:runReport"


@cache
def _private_key():
    return rsa.generate_private_key(65537, 2048)


def key_file(**changes):
    pem = _private_key().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    key = {"type": "service_account", "client_email": EMAIL, "private_key": pem.decode()}
    return json.dumps(key | {"private_key_id": "k1", "token_uri": TOKEN_URL} | changes).encode()


class Google:
    """`rows` holds host, path and views. Two are sent at a time, whatever the limit."""

    def __init__(self, internet, rows):
        self.rows = rows
        internet.routes |= {TOKEN_URL: self.token, REPORT_URL: self.report}

    def token(self, request):
        form = parse_qs(request.body.decode())
        public = _private_key().public_key()
        pem = public.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.PKCS1)
        claims = jwt.decode(form["assertion"][0], pem, audience=TOKEN_URL)
        assert form["grant_type"] == ["urn:ietf:params:oauth:grant-type:jwt-bearer"]
        assert (claims["iss"], claims["scope"].rpartition("/")[2]) == (EMAIL, "analytics.readonly")
        return json.dumps({"access_token": "granted", "expires_in": 3599, "token_type": "Bearer"})

    def report(self, request):
        if request.headers.get("authorization") != "Bearer granted":
            return Reply(401)
        asked = json.loads(request.body)
        assert asked["dateRanges"] == [{"startDate": "28daysAgo", "endDate": "yesterday"}]
        rows = [
            {"dimensionValues": [{"value": host}, {"value": path}], "metricValues": [{"value": str(views)}]}
            for host, path, views in self.rows[int(asked["offset"]) :][:2]
        ]
        return json.dumps({"rows": rows, "rowCount": len(self.rows)} if rows else {})
