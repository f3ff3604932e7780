"""The API's bearer tokens."""

from datetime import datetime
from enum import StrEnum

from sqlmodel import Field

from brokenly.store.tables.access import User
from brokenly.store.tables.columns import NEVER_REUSE_IDS, Stored, choice, key, owner, stamp, text


class TokenMaker(StrEnum):
    USER = "user"
    OPERATOR = "operator"  # on the command line, or in the demo
    UNKNOWN = "unknown"  # the first release did not record it


class ApiToken(Stored, table=True):
    __tablename__ = "api_token"
    __table_args__ = NEVER_REUSE_IDS

    id: int = key()
    account_id: int = owner("account")
    maker: TokenMaker = choice(TokenMaker, default=TokenMaker.OPERATOR)
    user_id: int | None = owner(str(User.__tablename__), index=False, default=None)
    name: str = text()
    digest: str = Field(unique=True)  # the token itself is never stored
    created_at: datetime = stamp()
    last_used_at: datetime | None = None
