"""How old a feed is."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from dateutil.parser import parse

FRESH_FOR = timedelta(days=7)
_EPOCH = re.compile(r"([0-9]{10})(?:[0-9]{3})?")
_SPREADSHEET_DAY = re.compile(r"([45][0-9]{4})(?:[.,][0-9]+)?")
_YEAR_FIRST = re.compile(r"[0-9]{4}")


def is_fresh(dated_at: datetime | None, now: datetime) -> bool:
    return dated_at is not None and now - dated_at <= FRESH_FOR


def feed_date(stated: Iterable[datetime | None], first_seen_at: datetime, now: datetime) -> datetime:
    """The oldest that anyone states. Networks go on serving dead feeds, so downloading renews nothing."""
    return min(min(filter(None, stated), default=first_seen_at), now)


@lru_cache(maxsize=4096)
def moment_in(text: str) -> datetime | None:
    """Where 03/04 may be either month, the older. A time with no zone is UTC."""
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    if day := _SPREADSHEET_DAY.fullmatch(text):
        return datetime(1899, 12, 30, tzinfo=UTC) + timedelta(days=int(day[1]))
    with suppress(ValueError, OverflowError):
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            if not 8 <= len(text) <= 40:
                return None
            orders = (False,) if _YEAR_FIRST.match(text) else (False, True)
            moment = min(parse(text, dayfirst=order, ignoretz=True) for order in orders)
        if moment.year >= 2000:  # an earlier one stands for "never"
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def rakuten_date(text: str) -> str:
    """It puts the month first."""
    return re.sub(r"^(\d\d)/(\d\d)/(\d{4})", r"\3-\1-\2", text.strip())
