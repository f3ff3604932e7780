"""Connects an account to Amazon's Creators API. Nothing here gives a credential back."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from brokenly.model.errors import Conflict, InvalidInput
from brokenly.model.options import ScanOptions
from brokenly.net.http.fetch import Fetcher
from brokenly.net.services.amazon import CallFailed, CreatorsClient, Tokens
from brokenly.rules.amazon.api import Unsettled
from brokenly.rules.amazon.credentials import AmazonRegion, Credential, checked_credential
from brokenly.rules.amazon.outcome import Outcome
from brokenly.service.actions.fetching import with_fetcher
from brokenly.settings import Settings
from brokenly.store.accounts import credentials
from brokenly.store.accounts.amazon_credentials import (
    keyring_of,
    last_outcome,
    note_outcomes,
    save_credential,
    saved_keyring,
    secret_name,
)
from brokenly.store.database import Database

_WHILE_SOMEONE_WAITS = ScanOptions(timeout=8)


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
    fault: str | None  # why a credential cannot even be tried
    outcomes: dict[AmazonRegion, Outcome]  # of those that have been

    @property
    def problem(self) -> str | None:
        troubles = dict.fromkeys(outcome.message for outcome in self.outcomes.values() if outcome.trouble)
        return self.fault or " ".join(troubles) or None

    @property
    def summary(self) -> str:
        if self.problem:
            return self.problem
        if self.source is CredentialSource.NONE:
            return "Not connected. Amazon links are checked by their pages, which Amazon often blocks."
        is_own = self.source is CredentialSource.ACCOUNT
        whose = "this account's credentials" if is_own else "the server's credential"
        if not self.outcomes:
            return f"The next scan will try Amazon's API, with {whose}."
        return f"Amazon links are checked through the API, with {whose}."


def connect(
    db: Database, settings: Settings, account_id: int, credential_id: str, secret: str, version: str
) -> str:
    """Tries the credential, and saves it for its region unless Amazon refuses it. Says what came of it."""
    credential = checked_credential(credential_id, secret, version)
    outcome = Outcome(_trouble_signing_in(settings, credential), "", datetime.now(UTC))
    old = saved_keyring(db, settings, account_id).credentials.get(credential.region)
    if outcome.trouble is Unsettled.BAD_CREDENTIAL:
        if old == credential:
            note_outcomes(db, account_id, {credential: outcome})
        kept = " The one that was saved before is kept." if old else " Nothing was saved."
        raise InvalidInput(outcome.message + kept, "secret")
    if outcome.trouble and old and not _was_refused(db, account_id, old):
        raise Conflict(f"{outcome.message} The credential that was saved before is kept. Try again later.")
    save_credential(db, settings, account_id, credential)
    note_outcomes(db, account_id, {credential: outcome})
    untried = " So it is untried until the next scan." if outcome.trouble else ""
    return f"Saved the credential for {credential.region.label}. {outcome.message}{untried}"


def disconnect(db: Database, account_id: int, region: AmazonRegion | None = None) -> None:
    for one in [region] if region else AmazonRegion:
        credentials.forget_secret(db, account_id, secret_name(one))


def connection(db: Database, settings: Settings, account_id: int) -> Connection:
    keyring, times = keyring_of(db, settings, account_id), credentials.secret_names(db, account_id)
    versions = {region: credential.version for region, credential in keyring.credentials.items()}
    saved = [
        SavedCredential(region, versions.get(region), saved_at)
        for region in AmazonRegion
        if (saved_at := times.get(secret_name(region)))
    ]
    outcomes = {
        region: outcome
        for region, credential in keyring.credentials.items()
        if (outcome := last_outcome(db, account_id, credential))
    }
    otherwise = CredentialSource.ENVIRONMENT if keyring.is_set else CredentialSource.NONE
    return Connection(CredentialSource.ACCOUNT if saved else otherwise, saved, keyring.fault, outcomes)


def _trouble_signing_in(settings: Settings, credential: Credential) -> Unsettled | None:
    async def sign_in(fetcher: Fetcher) -> None:
        await CreatorsClient(fetcher, Tokens(), settings.retry_wait).sign_in(credential)

    try:
        with_fetcher(settings, sign_in, _WHILE_SOMEONE_WAITS)
    except CallFailed as failed:
        return failed.cause
    return None


def _was_refused(db: Database, account_id: int, credential: Credential) -> bool:
    outcome = last_outcome(db, account_id, credential)
    return outcome is not None and outcome.trouble is Unsettled.BAD_CREDENTIAL
