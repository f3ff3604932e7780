"""The OpenAPI document, drawn from the declared calls."""

import inspect
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from brokenly import __version__
from brokenly.web.api.endpoint import Download, Endpoint
from brokenly.web.api.envelope import STATUS_OF, ErrorAnswer, Meta

Schema = dict[str, Any]
_SCHEMAS = "#/components/schemas/"
_ID = {"type": "integer", "minimum": 1}


def openapi_document(endpoints: Sequence[Endpoint]) -> Schema:
    used = (kind for e in endpoints for kind in (e.takes.get("query"), e.takes.get("body"), e.returns))
    models = [
        kind for kind in dict.fromkeys([ErrorAnswer, Meta, *used]) if kind and issubclass(kind, BaseModel)
    ]
    found, definitions = models_json_schema(
        [(model, "validation") for model in models], ref_template=_SCHEMAS + "{model}"
    )
    references = {model: reference for (model, _), reference in found.items()}
    schemas = definitions["$defs"]
    paths: dict[str, Schema] = {}
    for endpoint in endpoints:
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = _operation(
            endpoint, references, schemas
        )
    return {
        "openapi": "3.1.0",
        "info": {"title": "Brokenly", "version": __version__},
        "servers": [{"url": "/v1"}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(endpoint: Endpoint, references: Mapping[Any, Schema], schemas: Schema) -> Schema:
    summary, _, description = (inspect.getdoc(endpoint.handler) or "").partition("\n\n")
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": _ID} for name in endpoint.path_names
    ]
    if query := endpoint.takes.get("query"):
        fields = schemas[references[query]["$ref"].removeprefix(_SCHEMAS)]
        parameters += [
            {
                "name": name,
                "in": "query",
                "required": name in fields.get("required", ()),
                "schema": _given(field),
            }
            for name, field in fields["properties"].items()
        ]
    operation = {
        "operationId": endpoint.handler.__name__,
        "tags": [endpoint.topic],
        "summary": summary,
        "description": description,
        "parameters": parameters,
        "responses": _responses(endpoint, references),
    }
    if body := endpoint.takes.get("body"):
        raw = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
        content = raw if body is bytes else _json(references[body])
        return operation | {"requestBody": {"required": True, "content": content}}
    return operation


def _given(field: Schema) -> Schema:
    """A query cannot say null: such a parameter is left out instead."""
    if "anyOf" not in field:
        return field
    return {key: value for key, value in field.items() if key not in ("anyOf", "default")} | dict(
        field["anyOf"][0]
    )


def _responses(endpoint: Endpoint, references: Mapping[Any, Schema]) -> Schema:
    if endpoint.returns is Download:
        content = {"text/csv": {"schema": {"type": "string"}}, **_json({"type": "object"})}
    else:
        fields = {
            "status": {"const": "success"},
            "data": references[endpoint.returns],
            "meta": references[Meta],
        }
        content = _json({"type": "object", "properties": fields, "required": list(fields)})
    errors = {400, 401, 413, 429, 503}
    errors |= {404} if endpoint.path_names else set()
    errors |= {409} if endpoint.method != "GET" else set()
    responses = {
        str(endpoint.status): {"description": HTTPStatus(endpoint.status).phrase, "content": content}
    }
    for status in sorted(errors):
        codes = " or ".join(code for code in STATUS_OF if STATUS_OF[code] == status)
        responses[str(status)] = {"description": codes, "content": _json(references[ErrorAnswer])}
    return responses


def _json(schema: Schema) -> Schema:
    return {"application/json": {"schema": schema}}
