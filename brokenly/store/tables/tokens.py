"""The API's bearer tokens."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from brokenly.store.tables.columns import NEVER_REUSE_IDS, key, owner, stamp, text


class ApiToken(SQLModel, table=True):
    __tablename__ = "api_token"
    __table_args__ = NEVER_REUSE_IDS

    id: int = key()
    account_id: int = owner("account")
    name: str = text()
    digest: str = Field(unique=True)  # the token itself is never stored
    created_at: datetime = stamp()
    last_used_at: datetime | None = None
