"""Connects an account to Amazon's Creators API. Nothing here gives a credential back."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from brokenly.rules.amazon.credentials import AmazonRegion, checked_credential
from brokenly.settings import Settings
from brokenly.store.accounts import credentials
from brokenly.store.accounts.amazon_credentials import (
    operators_keyring,
    save_credential,
    saved_keyring,
    secret_name,
)
from brokenly.store.database import Database


class CredentialSource(StrEnum):
    ACCOUNT = "account"
    ENVIRONMENT = "environment"
    NONE = "none"


@dataclass(frozen=True, slots=True)
class SavedCredential:
    region: AmazonRegion
    version: str | None  # None: it cannot be decrypted
    saved_at: datetime


@dataclass(frozen=True, slots=True)
class Connection:
    source: CredentialSource
    credentials: list[SavedCredential]
    problem: str | None

    @property
    def summary(self) -> str:
        if self.problem:
            return self.problem
        if self.source is CredentialSource.NONE:
            return "Not connected. Amazon links are checked by their pages, which Amazon often blocks."
        is_own = self.source is CredentialSource.ACCOUNT
        whose = "this account's credentials" if is_own else "the server's credential"
        return f"Amazon links are checked through the API, with {whose}."


def connect(
    db: Database, settings: Settings, account_id: int, credential_id: str, secret: str, version: str
) -> AmazonRegion:
    """Replaces the account's credential for the version's region."""
    credential = checked_credential(credential_id, secret, version)
    save_credential(db, settings, account_id, credential)
    return credential.region


def disconnect(db: Database, account_id: int, region: AmazonRegion | None = None) -> None:
    for one in [region] if region else AmazonRegion:
        credentials.forget_secret(db, account_id, secret_name(one))


def connection(db: Database, settings: Settings, account_id: int) -> Connection:
    own, times = saved_keyring(db, settings, account_id), credentials.secret_names(db, account_id)
    versions = {region: credential.version for region, credential in own.credentials.items()}
    saved = [
        SavedCredential(region, versions.get(region), saved_at)
        for region in AmazonRegion
        if (saved_at := times.get(secret_name(region)))
    ]
    if saved:
        return Connection(CredentialSource.ACCOUNT, saved, own.fault)
    operators = operators_keyring(settings)
    return Connection(
        CredentialSource.ENVIRONMENT if operators.is_set else CredentialSource.NONE, [], operators.fault
    )
