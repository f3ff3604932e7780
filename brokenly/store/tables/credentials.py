"""Secrets that an account holds for outside services."""

from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlmodel import Field

from brokenly.store.tables.columns import Stored, key, owner, stamp, text


class SiteSecret(StrEnum):
    """The secrets that belong to one site, and are deleted with it."""

    GA4 = "ga4"
    HEADERS = "headers"
    WORDPRESS = "wordpress"

    def of(self, site_id: int) -> str:
        return f"{self}:{site_id}"


class SealedSecret(Stored, table=True):
    __tablename__ = "credential"
    __table_args__ = (sa.UniqueConstraint("account_id", "name"),)

    id: int = key()
    account_id: int = owner("account", index=False)
    name: str
    sealed: str  # a Fernet token
    saved_at: datetime = stamp()


class AmazonOutcome(Stored, table=True):
    """What came of a credential's last use."""

    __tablename__ = "amazon_outcome"

    account_id: int = owner("account", index=False, primary_key=True)
    fingerprint: str = Field(primary_key=True)  # so that it is never taken for another credential's
    trouble: str | None = None  # a notice's code. None: Amazon accepted it
    store: str = text(default="")
    at: datetime = stamp()
