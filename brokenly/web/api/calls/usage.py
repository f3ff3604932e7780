"""What the account has spent in this cycle."""

from datetime import datetime

from pydantic import Field

from brokenly.model.schedule import Period
from brokenly.store.scanning import ledger
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.shapes import Data

endpoints = Endpoints("Usage")


class UsageData(Data):
    plan: str
    period: Period
    limit: int | None = Field(description="Link checks in a cycle; null is unlimited.")
    used: int
    remaining: int | None
    carried_over: int = Field(description="Links that wait for the next cycle.")
    pages_crawled: int
    started_at: datetime
    resets_at: datetime


@endpoints.add("GET", "/usage")
def get_usage(caller: Caller) -> UsageData:
    """Read the plan's allowance, and how much of it is spent."""
    usage = ledger.usage(caller.db, caller.account_id)
    return UsageData(
        plan=usage.plan.name,
        period=usage.plan.period,
        limit=usage.plan.checks,
        used=usage.used,
        remaining=usage.remaining,
        carried_over=usage.carried_over,
        pages_crawled=usage.pages_crawled,
        started_at=usage.started_at,
        resets_at=usage.resets_at,
    )
