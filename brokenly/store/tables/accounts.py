"""Accounts, and the ledger of what they spend."""

from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Field

from brokenly.model.plans import Plan
from brokenly.model.schedule import Period
from brokenly.store.tables.columns import NEVER_REUSE_IDS, Stored, choice, key, owner, stamp, table_of, text


class Account(Stored, table=True):
    __table_args__ = NEVER_REUSE_IDS

    id: int = key()
    name: str = text(unique=True)
    plan_checks: int | None = None
    plan_period: Period = choice(Period, default=Period.MONTH)
    plan_zone: str = "UTC"  # where cycles turn; the operator's to set, or users could renew their quota
    time_zone: str = "UTC"  # for showing times
    created_at: datetime = stamp()

    @property
    def plan(self) -> Plan:
        return Plan(self.plan_checks, self.plan_period)


class Charge(Stored, table=True):
    """What one job took from one cycle. It outlives its site, so deleting a site gives nothing back."""

    __table_args__ = (sa.Index(None, "account_id", "at"),)

    id: int = key()
    account_id: int = owner("account", index=False)
    site_id: int | None = Field(foreign_key="site.id", ondelete="SET NULL", index=True)
    job_id: int | None = Field(foreign_key="job.id", ondelete="SET NULL", index=True)
    domain: str
    at: datetime = stamp()
    checks: int = 0
    returned: int = 0


CHARGES = table_of(Charge)
CHARGE = CHARGES.c
