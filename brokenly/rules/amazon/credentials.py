"""Credentials for Amazon's Creators API: their versions and regions, and which one a store gets."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from hashlib import sha256

from brokenly.model.errors import InvalidInput


class AmazonRegion(StrEnum):
    NA = "na"
    EU = "eu"
    FE = "fe"

    @property
    def label(self) -> str:
        return {"na": "the Americas", "eu": "Europe, the Middle East and India", "fe": "the Far East"}[self]


DEFAULT_VERSION = "3.1"
_COGNITO = "https://creatorsapi.auth.{}.amazoncognito.com/oauth2/token"
_VERSIONS = {
    "3.1": (AmazonRegion.NA, "https://api.amazon.com/auth/o2/token"),
    "3.2": (AmazonRegion.EU, "https://api.amazon.co.uk/auth/o2/token"),
    "3.3": (AmazonRegion.FE, "https://api.amazon.co.jp/auth/o2/token"),
    "2.1": (AmazonRegion.NA, _COGNITO.format("us-east-1")),
    "2.2": (AmazonRegion.EU, _COGNITO.format("eu-south-2")),
    "2.3": (AmazonRegion.FE, _COGNITO.format("us-west-2")),
}
REGION_OF_VERSION = {version: region for version, (region, _) in _VERSIONS.items()}
_OUTSIDE_EUROPE = {
    **dict.fromkeys(("com", "ca", "com.mx", "com.br"), AmazonRegion.NA),
    **dict.fromkeys(("co.jp", "com.au", "sg", "cn"), AmazonRegion.FE),
}
_LONGEST = 500
_ONE_WORD = re.compile(rf"[!-~]{{1,{_LONGEST}}}")
_RETIRED_KEY = re.compile(r"AK[A-Z0-9]{18}")


@dataclass(frozen=True, slots=True)
class Credential:
    id: str = field(repr=False)
    secret: str = field(repr=False)
    version: str

    @property
    def region(self) -> AmazonRegion:
        return REGION_OF_VERSION[self.version]

    @property
    def token_url(self) -> str:
        return _VERSIONS[self.version][1]

    @property
    def fingerprint(self) -> str:
        return sha256(f"{self.id} {self.secret} {self.version}".encode()).hexdigest()

    @property
    def is_cognito(self) -> bool:
        return self.version.startswith("2.")


def checked_credential(credential_id: str, secret: str, version: str) -> Credential:
    """From what was typed or pasted. An error never repeats it: the secret may be in the wrong field."""
    credential_id, secret, version = (text.strip().strip("\"'") for text in (credential_id, secret, version))
    for text, name, label in ((credential_id, "credential_id", "ID"), (secret, "secret", "secret")):
        if not text:
            raise InvalidInput(f"The credential's {label} is missing.", name)
        if not _ONE_WORD.fullmatch(text):
            raise InvalidInput(
                f"The credential's {label} must be one word of up to {_LONGEST} plain characters. "
                "Copy it again from Associates Central.",
                name,
            )
    if _RETIRED_KEY.fullmatch(credential_id):
        raise InvalidInput(
            "That is a key of the retired Product Advertising API. "
            "Make a Creators API credential in Associates Central.",
            "credential_id",
        )
    version = version.lower().removeprefix("v") or DEFAULT_VERSION
    if version not in _VERSIONS:
        raise InvalidInput(f"The credential's version must be one of {', '.join(_VERSIONS)}.", "version")
    return Credential(credential_id, secret, version)


def credential_for(store: str, credentials: Mapping[AmazonRegion, Credential]) -> Credential | None:
    """That of the store's region. Failing that, any: Amazon may accept it there."""
    region = _OUTSIDE_EUROPE.get(store.removeprefix("amazon."), AmazonRegion.EU)
    return credentials.get(region) or next(iter(credentials.values()), None)
