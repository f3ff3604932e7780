"""An account's allowance of link checks, and how much of it is spent."""

from dataclasses import dataclass
from datetime import datetime

from brokenly.model.schedule import Period


@dataclass(frozen=True, slots=True)
class Plan:
    checks: int | None = None  # None is unlimited
    period: Period = Period.MONTH

    @property
    def name(self) -> str:
        return next((name for name, plan in PRESETS.items() if plan == self), "custom").title()

    def __str__(self) -> str:
        if self.checks is None:
            return "Unlimited"
        return f"{self.name}: {self.checks:,} checks a {self.period}"


PRESETS = {
    "unlimited": Plan(),
    "starter": Plan(500, Period.WEEK),
    "growth": Plan(2_500, Period.DAY),
    "agency": Plan(50_000, Period.DAY),
}


@dataclass(frozen=True, slots=True)
class Usage:
    plan: Plan
    used: int
    carried_over: int
    pages_crawled: int
    started_at: datetime
    resets_at: datetime

    @property
    def remaining(self) -> int | None:
        return None if self.plan.checks is None else max(0, self.plan.checks - self.used)
