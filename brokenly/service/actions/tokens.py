"""API tokens. Each is shown once, and opens one account."""

import secrets
from datetime import UTC, datetime, timedelta

from brokenly.model.errors import InvalidInput
from brokenly.service.actions.access import digest_of
from brokenly.store.accounts import tokens
from brokenly.store.accounts.access import users_of
from brokenly.store.database import Database
from brokenly.store.tables.access import User
from brokenly.store.tables.tokens import ApiToken, TokenMaker

PREFIX = "bkn_"  # so that a leaked token can be recognised, and none starts like a command's option
DEFAULT_NAME = "API token"
MAX_NAME_LENGTH = 100
USE_NOTED_EVERY = timedelta(minutes=1)  # or every poll would be a write


def create_token(
    db: Database, account_id: int, name: str, user: User | None = None, secret: str | None = None
) -> str:
    """It ends with `user`, or is the operator's. Asking again with the same `secret` makes no second one."""
    name = " ".join(name.split()) or DEFAULT_NAME
    if len(name) > MAX_NAME_LENGTH:
        raise InvalidInput(f"A token's name has {MAX_NAME_LENGTH} characters at most.", "name")
    token = PREFIX + (secret or secrets.token_urlsafe(32))
    row = ApiToken(account_id=account_id, name=name, digest=digest_of(token))
    if user:
        row.maker, row.user_id = TokenMaker.USER, user.id
    tokens.add_token(db, row)
    return token


def token_made_from(db: Database, secret: str) -> str | None:
    return PREFIX + secret if tokens.find_token(db, digest_of(PREFIX + secret)) else None


def makers(db: Database, account_id: int, listed: list[ApiToken]) -> dict[int, str]:
    """Who made each token, in words."""
    emails = {user.id: user.email for user in users_of(db, account_id)}
    return {
        token.id: "the operator"
        if token.maker is TokenMaker.OPERATOR
        else emails.get(token.user_id or 0, "someone unknown")
        for token in listed
    }


def list_tokens(db: Database, account_id: int) -> list[ApiToken]:
    return tokens.list_tokens(db, account_id)


def revoke_token(db: Database, account_id: int, token_id: int) -> None:
    tokens.delete_token(db, account_id, token_id)


def authenticate(db: Database, presented: str) -> ApiToken | None:
    token = tokens.find_token(db, digest_of(presented))
    if token and (not token.last_used_at or datetime.now(UTC) - token.last_used_at > USE_NOTED_EVERY):
        tokens.note_use(db, token.id)
    return token
