"""How often things happen: quota cycles, scans and digests."""

from enum import StrEnum


class Period(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"


class Interval(StrEnum):
    EVERY_6_HOURS = "6h"
    EVERY_12_HOURS = "12h"
    EVERY_24_HOURS = "24h"
    EVERY_48_HOURS = "48h"
    WEEKLY = "weekly"
    MONTHLY = "monthly"

    @property
    def label(self) -> str:
        return f"Every {self.hours} hours" if self.value[0].isdigit() else self.value.capitalize()

    @property
    def hours(self) -> int:
        """A month counts as 30 days here; schedules follow the calendar."""
        return {"weekly": 168, "monthly": 720}.get(self.value) or int(self.value.removesuffix("h"))


class DigestFrequency(StrEnum):
    DAILY = "daily"
    WEEKLY = "weekly"
    OFF = "off"
