from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.model.errors import InvalidInput
from brokenly.model.schedule import DigestFrequency, Interval, Period
from brokenly.rules.calendar import check_zone, cycle_of, next_digest, next_scan

MOMENTS = st.integers(1_600_000_000, 2_000_000_000).map(lambda seconds: datetime.fromtimestamp(seconds, UTC))
ZONES = st.sampled_from(["UTC", "Europe/Berlin", "America/Santiago", "America/Havana", "Australia/Lord_Howe"])


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("now", "period", "zone", "start", "end"),
    [
        ("2024-02-29 23:59", "month", "UTC", "2024-02-01", "2024-03-01"),
        ("2024-12-31 15:00", "month", "Asia/Tokyo", "2024-12-31 15:00", "2025-01-31 15:00"),
        ("2024-12-29 23:59", "week", "UTC", "2024-12-23", "2024-12-30"),
        ("2024-12-30 00:00", "week", "UTC", "2024-12-30", "2025-01-06"),
        ("2024-03-31 12:00", "day", "Europe/Berlin", "2024-03-30 23:00", "2024-03-31 22:00"),
        ("2024-10-27 12:00", "day", "Europe/Berlin", "2024-10-26 22:00", "2024-10-27 23:00"),
        # Santiago skips midnight, and Havana has it twice.
        ("2024-09-08 12:00", "day", "America/Santiago", "2024-09-08 04:00", "2024-09-09 03:00"),
        ("2024-11-03 05:30", "day", "America/Havana", "2024-11-03 04:00", "2024-11-04 05:00"),
    ],
)
def test_cycles_turn_at_local_midnight(now, period, zone, start, end):
    assert cycle_of(utc(now), Period(period), zone) == (utc(start), utc(end))


@given(MOMENTS, st.sampled_from(Period), ZONES)
def test_cycles_leave_no_gap_and_never_overlap(now, period, zone):
    start, end = cycle_of(now, period, zone)
    assert start <= now < end
    assert cycle_of(end, period, zone)[0] == end
    assert cycle_of(end - timedelta(seconds=1), period, zone) == (start, end)


@pytest.mark.parametrize(
    ("anchor", "interval", "now", "slot"),
    [
        ("2024-01-01 09:00", "6h", "2024-01-01 09:00", "2024-01-01 15:00"),
        ("2024-01-01 09:00", "6h", "2024-01-20 16:10", "2024-01-20 21:00"),
        ("2024-01-01 09:00", "48h", "2024-01-02 10:00", "2024-01-03 09:00"),
        ("2024-01-01 09:00", "weekly", "2024-01-09 00:00", "2024-01-15 09:00"),
        ("2024-06-01 09:00", "24h", "2024-01-01 00:00", "2024-06-01 09:00"),
        ("2024-01-31 09:00", "monthly", "2024-01-31 09:00", "2024-02-29 09:00"),
        ("2024-01-31 09:00", "monthly", "2024-02-29 09:00", "2024-03-31 09:00"),
        ("2024-01-31 09:00", "monthly", "2025-02-01 00:00", "2025-02-28 09:00"),
    ],
)
def test_scans_keep_to_their_grid(anchor, interval, now, slot):
    assert next_scan(utc(anchor), Interval(interval), utc(now)) == utc(slot)


@pytest.mark.parametrize(
    ("now", "frequency", "zone", "slot"),
    [
        ("2024-03-30 06:59", "daily", "Europe/Berlin", "2024-03-30 07:00"),
        ("2024-03-30 07:00", "daily", "Europe/Berlin", "2024-03-31 06:00"),
        ("2024-10-28 11:00", "weekly", "America/New_York", "2024-10-28 12:00"),
        ("2024-10-28 12:00", "weekly", "America/New_York", "2024-11-04 13:00"),
        ("2024-06-02 12:00", "weekly", "Asia/Tokyo", "2024-06-02 23:00"),
    ],
)
def test_digests_go_out_at_eight_local_time(now, frequency, zone, slot):
    assert next_digest(utc(now), DigestFrequency(frequency), zone) == utc(slot)


def test_a_digest_that_is_off_is_never_due():
    assert next_digest(utc("2024-01-01"), DigestFrequency.OFF, "UTC") is None


@pytest.mark.parametrize(("typed", "zone"), [("utc", "UTC"), (" america/new york ", "America/New_York")])
def test_a_zone_is_understood_as_typed(typed, zone):
    assert check_zone(typed) == zone


@pytest.mark.parametrize("typed", ["", "Europe", "Mars/Olympus", "../UTC"])
def test_an_unknown_zone_is_refused_with_examples(typed):
    with pytest.raises(InvalidInput, match="Europe/Berlin"):
        check_zone(typed)


def test_intervals_have_hours_and_labels():
    assert [interval.hours for interval in Interval] == [6, 12, 24, 48, 168, 720]
    assert (Interval("12h").label, Interval("weekly").label) == ("Every 12 hours", "Weekly")
