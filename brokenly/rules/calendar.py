"""When cycles turn, scans run and digests go out. Times come in aware and go out in UTC."""

from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil.relativedelta import MO, relativedelta

from brokenly.model.errors import InvalidInput
from brokenly.model.schedule import DigestFrequency, Interval, Period

DIGEST_HOUR = 8
_TO_FIRST_DAY = {
    Period.DAY: relativedelta(),
    Period.WEEK: relativedelta(weekday=MO(-1)),
    Period.MONTH: relativedelta(day=1),
}
_LENGTH = {
    Period.DAY: relativedelta(days=1),
    Period.WEEK: relativedelta(weeks=1),
    Period.MONTH: relativedelta(months=1),
}


def cycle_of(now: datetime, period: Period, zone: str) -> tuple[datetime, datetime]:
    """The cycle that holds `now`: it starts at local midnight, and its end is the next one's start."""
    first = _first_day(now, period, zone)
    return _at(first, 0, zone), _at(first + _LENGTH[period], 0, zone)


def next_scan(anchor: datetime, interval: Interval, now: datetime) -> datetime:
    """The first slot after `now`. Slots are counted from `anchor`, so late runs cause no drift."""
    anchor, now = anchor.astimezone(UTC), now.astimezone(UTC)
    if anchor > now:
        return anchor
    if interval == Interval.MONTHLY:
        months = (now.year - anchor.year) * 12 + now.month - anchor.month
        slot = anchor + relativedelta(months=months)
        return slot if slot > now else anchor + relativedelta(months=months + 1)
    step = timedelta(hours=interval.hours)
    return anchor + step * ((now - anchor) // step + 1)


def next_digest(now: datetime, frequency: DigestFrequency, zone: str) -> datetime | None:
    if frequency == DigestFrequency.OFF:
        return None
    period = Period.DAY if frequency == DigestFrequency.DAILY else Period.WEEK
    day = _first_day(now, period, zone)
    slot = _at(day, DIGEST_HOUR, zone)
    return slot if slot > now else _at(day + _LENGTH[period], DIGEST_HOUR, zone)


def check_zone(name: str) -> str:
    """The zone's name as the time zone database spells it."""
    zone = _zones().get(name.strip().replace(" ", "_").lower())
    if zone is None:
        raise InvalidInput(
            f"{name!r} is not a time zone. Use a name such as Europe/Berlin, America/New_York or UTC.",
            field="timezone",
        )
    return zone


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime", "Factory"}}


def _first_day(now: datetime, period: Period, zone: str) -> date:
    return now.astimezone(ZoneInfo(zone)).date() + _TO_FIRST_DAY[period]


def _at(day: date, hour: int, zone: str) -> datetime:
    """An hour that the clocks skip becomes the moment of the change; one that repeats, its first time."""
    return datetime.combine(day, time(hour), ZoneInfo(zone)).astimezone(UTC)
