"""The Google Analytics Data API. Google's library signs, and our fetcher sends."""

import time
from collections.abc import AsyncIterator
from typing import TypeVar
from urllib.parse import urlencode

import orjson
from pydantic import BaseModel, Field, ValidationError

from brokenly.model.errors import Conflict, InvalidInput
from brokenly.net.http.answer import Answer
from brokenly.net.http.fetch import Fetcher
from brokenly.rules.tables.rows import MAX_LINES
from brokenly.rules.traffic.ga4 import ServiceAccount
from brokenly.rules.traffic.numbers import MAX_VIEWS

TOKEN_URL = "https://oauth2.googleapis.com/token"
REPORT_URL = "https://analyticsdata.googleapis.com/v1beta/properties/{}:runReport"
SCOPE = "https://www.googleapis.com/auth/analytics.readonly"
DAYS = 28
ROWS_AT_ONCE = 25_000  # well within the fetcher's size cap
_DIMENSIONS = ("hostName", "pagePathPlusQueryString")
Shape = TypeVar("Shape", bound=BaseModel)


class Ga4Failed(Conflict):
    """Google did not give the views."""


class _Token(BaseModel):
    access_token: str


class _Name(BaseModel):
    value: str = ""


class _Count(BaseModel):
    value: int = Field(ge=0, le=MAX_VIEWS)


class _Row(BaseModel):
    names: tuple[_Name, _Name] = Field(alias="dimensionValues")
    counts: tuple[_Count] = Field(alias="metricValues")


class _Report(BaseModel):
    rows: list[_Row] = []
    total: int = Field(0, alias="rowCount")


class _Cause(BaseModel):
    message: str


class _Refusal(BaseModel):
    error: _Cause | str
    error_description: str = ""


async def page_views(
    fetcher: Fetcher, key: ServiceAccount, property_id: str
) -> AsyncIterator[tuple[str, str, int]]:
    """Host, path and views, the most viewed first."""
    grant = {"grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion": _assertion(key)}
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    answer = await fetcher.fetch(TOKEN_URL, headers=form, post=urlencode(grant).encode())
    token = _read(answer, _Token, "Make a new key for the service account, and check this machine's clock.")
    headers = {"Authorization": f"Bearer {token.access_token}", "Content-Type": "application/json"}
    advice = (
        f"Check the property ID, that {key.client_email} is a Viewer of the property, "
        "and that the Google Analytics Data API is enabled in its project."
    )
    offset, total = 0, 1
    while offset < min(total, MAX_LINES):
        answer = await fetcher.fetch(REPORT_URL.format(property_id), headers=headers, post=_request(offset))
        report = _read(answer, _Report, advice)
        if not report.rows and offset:
            raise Ga4Failed("Google Analytics stopped before the end of its report. Try again later.")
        for row in report.rows:
            yield row.names[0].value, row.names[1].value, row.counts[0].value
        offset, total = offset + len(report.rows), report.total if report.rows else 0


def _assertion(key: ServiceAccount) -> str:
    try:
        from google.auth import crypt, jwt
    except ImportError:
        message = "Google Analytics needs an extra. In Brokenly's folder, run: pip install '.[ga4]'"
        raise Ga4Failed(message) from None
    now = int(time.time())
    claims = {"iss": key.client_email, "scope": SCOPE, "aud": TOKEN_URL, "iat": now, "exp": now + 3600}
    try:
        signer = crypt.RSASigner.from_string(key.private_key, key.private_key_id)  # type: ignore[no-untyped-call]
        signed: bytes = jwt.encode(signer, claims)  # type: ignore[no-untyped-call]
    except (ValueError, TypeError):
        raise InvalidInput("The key's private_key is damaged. Download a new key file.", "key") from None
    return signed.decode()


def _request(offset: int) -> bytes:
    most_viewed = {"metric": {"metricName": "screenPageViews"}, "desc": True}
    return orjson.dumps(
        {
            "dateRanges": [{"startDate": f"{DAYS}daysAgo", "endDate": "yesterday"}],
            "dimensions": [{"name": name} for name in _DIMENSIONS],
            "metrics": [{"name": "screenPageViews"}],
            # A full order, or rows with equal views could change places between pages.
            "orderBys": [most_viewed, *({"dimension": {"dimensionName": name}} for name in _DIMENSIONS)],
            "limit": str(ROWS_AT_ONCE),
            "offset": str(offset),
        }
    )


def _read(answer: Answer, shape: type[Shape], advice: str) -> Shape:
    if answer.failure:
        raise Ga4Failed(f"Google could not be reached ({answer.failure.words}). Try again later.")
    if not answer.ok:
        advice = "Try again later." if answer.is_transient else advice
        raise Ga4Failed(f"Google answered {answer.status}{_cause(answer)}. {advice}")
    try:
        return shape.model_validate_json(answer.body)
    except ValidationError:
        raise Ga4Failed("Google's answer could not be read. Try again later.") from None


def _cause(answer: Answer) -> str:
    try:
        refusal = _Refusal.model_validate_json(answer.body)
    except ValidationError:
        return ""
    error = refusal.error
    cause = error.message if isinstance(error, _Cause) else refusal.error_description or error
    return f" ({cause[:300].rstrip('.')!r})"
