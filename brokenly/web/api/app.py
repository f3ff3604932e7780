"""The API as an application, to be mounted at /v1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import orjson
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from brokenly.model.errors import BrokenlyError
from brokenly.service.actions.tokens import authenticate
from brokenly.settings import Settings
from brokenly.store.database import Database
from brokenly.web.api.calls import ENDPOINTS
from brokenly.web.api.endpoint import Caller, Download, Endpoint
from brokenly.web.api.envelope import HEADERS, Code, Refusal, failure, success
from brokenly.web.api.inputs import parse_body, parse_query, read_body
from brokenly.web.api.lookups import look_up
from brokenly.web.api.openapi import openapi_document
from brokenly.web.api.rate import RateLimit
from brokenly.web.framework.downloads import download


def create_api(
    db: Database, settings: Settings, endpoints: Sequence[Endpoint] = ENDPOINTS, rate: RateLimit | None = None
) -> Starlette:
    gate = _Gate(db, settings, rate or RateLimit())
    document = cache(lambda: orjson.dumps(openapi_document(endpoints)))
    routes = [Route("/openapi.json", lambda _: Response(document(), media_type="application/json"))]
    # Sorted, because a word such as "export" must be tried before an {id} in the same place.
    for path in sorted({endpoint.path for endpoint in endpoints}):
        by_method = {endpoint.method: endpoint for endpoint in endpoints if endpoint.path == path}
        routes.append(Route(path, partial(_serve, gate, by_method), methods=list(by_method)))
    handled = (BrokenlyError, HTTPException, ClientDisconnect, Exception)
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys(handled, failure))
    app.router.redirect_slashes = False
    return app


@dataclass(frozen=True)
class _Gate:
    db: Database
    settings: Settings
    rate: RateLimit

    async def admit(self, request: Request) -> Caller:
        scheme, _, presented = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise _unauthorised("Send a token in the header Authorization: Bearer TOKEN.")
        token = await run_in_threadpool(authenticate, self.db, presented.strip())
        if not token:
            raise _unauthorised("The token is unknown, or has been revoked.")
        if wait := self.rate.take(token.id):
            message = f"Too many requests: a token may make {self.rate.per_second:g} a second."
            raise Refusal(Code.RATE_LIMITED, message, {"Retry-After": str(math.ceil(wait))})
        return Caller(self.db, self.settings, token.account_id, f"{token.name} (API)")


def _unauthorised(message: str) -> Refusal:
    return Refusal(Code.UNAUTHORISED, message, {"WWW-Authenticate": "Bearer"})


async def _serve(gate: _Gate, by_method: dict[str, Endpoint], request: Request) -> Response:
    endpoint = by_method["GET" if request.method == "HEAD" else request.method]
    caller = await gate.admit(request)
    body = await read_body(request, endpoint.max_body)
    return await run_in_threadpool(_answer, endpoint, caller, request, body)


def _answer(endpoint: Endpoint, caller: Caller, request: Request, body: bytes) -> Response:
    given = look_up(caller, {name: request.path_params[name] for name in endpoint.path_names})
    given["caller"] = caller
    if model := endpoint.takes.get("query"):
        given["query"] = parse_query(model, request.query_params)
    if model := endpoint.takes.get("body"):
        given["body"] = body if model is bytes else parse_body(model, body)
    result = endpoint.handler(**{name: given[name] for name in endpoint.takes})
    if not isinstance(result, Download):
        return success(result, endpoint.status)
    return download(result.name, result.pieces, HEADERS)
