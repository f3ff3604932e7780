"""API tokens. Each is shown once, and opens one account."""

import secrets
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from brokenly.model.errors import InvalidInput
from brokenly.store.accounts import tokens
from brokenly.store.database import Database
from brokenly.store.tables.tokens import ApiToken

PREFIX = "bkn_"  # so that a leaked token can be recognised, and none starts like a command's option
DEFAULT_NAME = "API token"
MAX_NAME_LENGTH = 100
USE_NOTED_EVERY = timedelta(minutes=1)  # or every poll would be a write


def create_token(db: Database, account_id: int, name: str) -> str:
    name = " ".join(name.split()) or DEFAULT_NAME
    if len(name) > MAX_NAME_LENGTH:
        raise InvalidInput(f"name: use {MAX_NAME_LENGTH} characters at most.", "name")
    token = PREFIX + secrets.token_urlsafe(32)
    tokens.add_token(db, account_id, name, _digest(token))
    return token


def list_tokens(db: Database, account_id: int) -> list[ApiToken]:
    return tokens.list_tokens(db, account_id)


def revoke_token(db: Database, account_id: int, token_id: int) -> None:
    tokens.delete_token(db, account_id, token_id)


def authenticate(db: Database, presented: str) -> ApiToken | None:
    token = tokens.find_token(db, _digest(presented))
    if token and (not token.last_used_at or datetime.now(UTC) - token.last_used_at > USE_NOTED_EVERY):
        tokens.note_use(db, token.id)
    return token


def _digest(token: str) -> str:
    # 256 random bits cannot be guessed, so a slow password hash would add nothing.
    return sha256(token.encode()).hexdigest()
