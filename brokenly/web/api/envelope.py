"""The wrapping of every answer, and the status and code of every error."""

from collections.abc import Mapping
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Literal

import orjson
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from brokenly import __version__
from brokenly.model.errors import BrokenlyError, Conflict, InvalidInput, NotFound
from brokenly.store.database import StoreUnavailable

# Answers hold an account's data, and text from other people's pages.
HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


class Code(StrEnum):
    INVALID_INPUT = "invalid_input"
    INVALID_JSON = "invalid_json"
    UNAUTHORISED = "unauthorised"
    NOT_FOUND = "not_found"
    METHOD_NOT_ALLOWED = "method_not_allowed"
    CONFLICT = "conflict"
    SCAN_IN_PROGRESS = "scan_in_progress"
    BODY_TOO_LARGE = "body_too_large"
    RATE_LIMITED = "rate_limited"
    INTERNAL_ERROR = "internal_error"
    UNAVAILABLE = "unavailable"


STATUS_OF = {
    Code.INVALID_INPUT: 400,
    Code.INVALID_JSON: 400,
    Code.UNAUTHORISED: 401,
    Code.NOT_FOUND: 404,
    Code.METHOD_NOT_ALLOWED: 405,
    Code.CONFLICT: 409,
    Code.SCAN_IN_PROGRESS: 409,
    Code.BODY_TOO_LARGE: 413,
    Code.RATE_LIMITED: 429,
    Code.INTERNAL_ERROR: 500,
    Code.UNAVAILABLE: 503,
}


class Meta(BaseModel):
    timestamp: datetime
    version: str


class Error(BaseModel):
    code: Code
    message: str
    field: str | None = Field(None, description="The field or parameter at fault.")
    job_id: int | None = Field(None, description="With scan_in_progress: the unfinished scan.")


class ErrorAnswer(BaseModel):
    status: Literal["error"]
    error: Error
    meta: Meta


class Refusal(BrokenlyError):
    """An error that only the API has."""

    def __init__(
        self, code: Code, message: str, headers: Mapping[str, str] | None = None, job_id: int | None = None
    ) -> None:
        super().__init__(message)
        self.code, self.headers, self.job_id = code, headers, job_id


def success(data: BaseModel, status: int) -> Response:
    return _answer({"status": "success", "data": data.model_dump(), "meta": _meta().model_dump()}, status)


async def failure(request: Request, raised: Exception) -> Response:
    error = _error_of(request, raised)
    headers = raised.headers if isinstance(raised, Refusal | HTTPException) else None
    document = ErrorAnswer(status="error", error=error, meta=_meta()).model_dump(exclude_none=True)
    return _answer(document, STATUS_OF[error.code], headers)


def _error_of(request: Request, raised: Exception) -> Error:
    message = str(raised)
    match raised:
        case Refusal():
            return Error(code=raised.code, message=message, job_id=raised.job_id)
        case InvalidInput(field=field):
            named = message if not field or message.startswith(f"{field}:") else f"{field}: {message}"
            return Error(code=Code.INVALID_INPUT, message=named, field=field)
        case NotFound():
            code = Code.NOT_FOUND
        case Conflict():
            code = Code.CONFLICT
        case StoreUnavailable():  # its own message tells where the database is
            code, message = Code.UNAVAILABLE, "The database cannot be reached. Try again shortly."
        case ClientDisconnect():
            code, message = Code.INVALID_INPUT, "The connection closed before the body was complete."
        case HTTPException(status_code=405):
            allowed = (raised.headers or {}).get("Allow")
            code, message = Code.METHOD_NOT_ALLOWED, f"This address takes {allowed}, not {request.method}."
        case HTTPException(status_code=404):
            code, message = Code.NOT_FOUND, "There is no such call. /v1/openapi.json lists them all."
        case _:
            code, message = Code.INTERNAL_ERROR, "A fault in Brokenly. The server's log has the details."
    return Error(code=code, message=message)


def _meta() -> Meta:
    return Meta(timestamp=datetime.now(UTC), version=__version__)


def _answer(document: Any, status: int, headers: Mapping[str, str] | None = None) -> Response:
    return Response(orjson.dumps(document), status, {**HEADERS, **(headers or {})}, "application/json")
