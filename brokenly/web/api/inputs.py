"""Reads a request's query and body into their models, or says which field is wrong."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_origin

from pydantic import BaseModel, ValidationError
from starlette.datastructures import QueryParams
from starlette.requests import Request

from brokenly.model.errors import BrokenlyError, InvalidInput
from brokenly.web.api.envelope import Code, Refusal

_MAX_NAME_SHOWN = 100
_WORDING = {
    "missing": "this field is required.",
    "extra_forbidden": "this call takes no such field.",
    "model_type": "give a JSON object.",
    "string_pattern_mismatch": "control characters are not allowed.",
}


async def read_body(request: Request, limit: int) -> bytes:
    too_large = Refusal(Code.BODY_TOO_LARGE, f"The request's body is larger than {limit:,} bytes.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > limit:
            raise too_large
    return bytes(body)


def parse_body(model: type[BaseModel], body: bytes) -> BaseModel:
    """JSON whatever the Content-Type says, since `curl -d` calls it a form. The parser bounds nesting."""
    if not body:
        required = ", ".join(name for name, field in model.model_fields.items() if field.is_required())
        raise InvalidInput(f"it is empty. Give a JSON object with {required or 'what is to change'}.", "body")
    try:
        return model.model_validate_json(body.removeprefix(BOM_UTF8), strict=True)
    except ValidationError as error:
        raise _first_fault(error) from None


def parse_query(model: type[BaseModel], query: QueryParams) -> BaseModel:
    """A list is given by repeating its name, or with commas."""
    values: dict[str, str | list[str]] = {}
    for name in query:
        given, field = query.getlist(name), model.model_fields.get(name)
        if field is None:
            known = ", ".join(model.model_fields)
            raise InvalidInput(f"this call takes no such parameter, only {known}.", name[:_MAX_NAME_SHOWN])
        if get_origin(field.annotation) is tuple:
            values[name] = ",".join(given).split(",")
        elif len(given) > 1:
            raise InvalidInput("give this parameter only once.", name)
        else:
            values[name] = given[0]
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise _first_fault(error) from None


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Gives a rule's refusal the name that the field has in the API."""
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(str(error).removeprefix(f"{error.field}: "), field) from None


def _first_fault(error: ValidationError) -> BrokenlyError:
    first = error.errors(include_input=False, include_url=False)[0]
    if first["type"] == "json_invalid":
        cause = first["ctx"]["error"].replace("recursion limit exceeded", "nested too deeply")
        return Refusal(Code.INVALID_JSON, f"The body cannot be read as JSON: {cause}.")
    field = ".".join(part[:_MAX_NAME_SHOWN] for part in first["loc"] if isinstance(part, str)) or "body"
    return InvalidInput(_WORDING.get(first["type"], f"{first['msg']}."), field)
