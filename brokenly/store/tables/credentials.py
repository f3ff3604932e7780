"""Secrets that an account holds for outside services."""

from datetime import datetime

import sqlalchemy as sa
from sqlmodel import SQLModel

from brokenly.store.tables.columns import key, owner, stamp


class SealedSecret(SQLModel, table=True):
    __tablename__ = "credential"
    __table_args__ = (sa.UniqueConstraint("account_id", "name"),)

    id: int = key()
    account_id: int = owner("account", index=False)
    name: str
    sealed: str  # a Fernet token
    saved_at: datetime = stamp()
