"""Saves an account's credentials for Amazon's API, and finds those that a job may use."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, field

import orjson

from brokenly.model.errors import InvalidInput
from brokenly.rules.amazon.api import Unsettled
from brokenly.rules.amazon.credentials import AmazonRegion, Credential, checked_credential
from brokenly.rules.amazon.outcome import Outcome
from brokenly.settings import Settings
from brokenly.store.accounts import credentials
from brokenly.store.accounts.accounts import is_default, lock_account
from brokenly.store.database import Database
from brokenly.store.tables.credentials import AmazonOutcome


@dataclass(frozen=True, slots=True)
class Keyring:
    credentials: dict[AmazonRegion, Credential] = field(default_factory=dict)
    fault: str | None = None  # why something that was set cannot be used

    @property
    def is_set(self) -> bool:
        return bool(self.credentials or self.fault)


def secret_name(region: AmazonRegion) -> str:
    return f"amazon-{region}"


def save_credential(db: Database, settings: Settings, account_id: int, credential: Credential) -> None:
    secret = orjson.dumps(astuple(credential)).decode()
    credentials.save_secret(db, settings, account_id, secret_name(credential.region), secret)


def saved_keyring(db: Database, settings: Settings, account_id: int) -> Keyring:
    found, fault = {}, None
    for region in AmazonRegion:
        try:
            if secret := credentials.read_secret(db, settings, account_id, secret_name(region)):
                found[region] = Credential(*orjson.loads(secret))
        except credentials.SecretUnreadable as error:
            fault = str(error)
    return Keyring(found, fault)


def operators_keyring(settings: Settings) -> Keyring:
    credential_id, secret = settings.amazon_credential_id, settings.amazon_credential_secret
    if not credential_id and not secret:
        return Keyring()
    try:
        credential = checked_credential(
            credential_id or "",
            secret.get_secret_value() if secret else "",
            settings.amazon_credential_version or "",
        )
    except InvalidInput as error:
        variable = "BROKENLY_AMAZON_CREDENTIAL_" + str(error.field).removeprefix("credential_").upper()
        return Keyring(fault=f"{variable}: {error}")
    return Keyring({credential.region: credential})


def lent_keyring(db: Database, settings: Settings, account_id: int) -> Keyring:
    """Amazon's licence ties a credential to its owner's tags, so the operator's serves no other account."""
    return operators_keyring(settings) if is_default(db, account_id) else Keyring()


def keyring_of(db: Database, settings: Settings, account_id: int) -> Keyring:
    saved = saved_keyring(db, settings, account_id)
    return saved if saved.is_set else lent_keyring(db, settings, account_id)


def note_outcomes(db: Database, account_id: int, outcomes: Mapping[Credential, Outcome]) -> None:
    with db.write() as session:
        lock_account(session, account_id)
        for credential, outcome in outcomes.items():
            row = AmazonOutcome(
                account_id=account_id, fingerprint=credential.fingerprint, **outcome._asdict()
            )
            session.merge(row)


def last_outcome(db: Database, account_id: int, credential: Credential) -> Outcome | None:
    with db.read() as session:
        row = session.get(AmazonOutcome, (account_id, credential.fingerprint))
    return Outcome(Unsettled(row.trouble) if row.trouble else None, row.store, row.at) if row else None
