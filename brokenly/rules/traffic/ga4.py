"""What an owner gives to connect Google Analytics 4."""

import re

from pydantic import BaseModel, Field, ValidationError
from w3lib.encoding import html_to_unicode

from brokenly.model.errors import InvalidInput

MAX_KEY_BYTES = 64 * 1024
_PROPERTY = re.compile(r"(?:properties/|p)?([0-9]{1,18})")


class ServiceAccount(BaseModel):
    """All that is kept of a key file. Its addresses are not: requests go to Google alone."""

    client_email: str = Field(pattern=r"^[!-~]+@[!-~]+$", max_length=320)
    private_key: str = Field(repr=False)
    private_key_id: str | None = None


def parse_key(content: bytes) -> ServiceAccount:
    try:
        _, text = html_to_unicode("application/json; charset=utf-8", content[:MAX_KEY_BYTES])
        return ServiceAccount.model_validate_json(text)
    except ValidationError:
        raise InvalidInput(
            "This is not a service account's key: a JSON file with client_email and private_key. "
            "Make one in Google Cloud under Service accounts, Keys.",
            "key",
        ) from None


def parse_property(typed: str) -> str:
    if found := _PROPERTY.fullmatch(typed.strip()):
        return found[1]
    raise InvalidInput(
        "The property ID is a number such as 312345678, not the measurement ID that starts with G-. "
        "Google Analytics shows it under Admin, Property details.",
        "property_id",
    )
