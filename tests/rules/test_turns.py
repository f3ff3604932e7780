from datetime import UTC, datetime, timedelta

import pytest

from brokenly.model.jobs import JobKind
from brokenly.rules.turns import Unfinished, line_of, stepping_aside

NOW = datetime(2027, 3, 1, tzinfo=UTC)
SCAN, RECHECK, APPLY = JobKind.SCAN, JobKind.RECHECK, JobKind.APPLY_EDITS


def waiting(number, account=1, kind=SCAN, site=None, seconds=60, started=False, crawled=False, held=False):
    since = NOW - timedelta(seconds=seconds)
    return Unfinished(number, account, site or number, kind, started, crawled, held, since)


def running(number, account=1, **others):
    return waiting(number, account, started=True, held=True, **others)


def aside(jobs, minutes=1, places=2):
    since = {job.id: NOW - timedelta(minutes=minutes, seconds=-job.id) for job in jobs if job.held}
    return stepping_aside(jobs, since, places, NOW)


@pytest.mark.parametrize(
    ("jobs", "order"),
    [
        ([waiting(1), waiting(2), waiting(3), waiting(4, account=2)], [1, 4, 2, 3]),
        ([running(1), waiting(2), waiting(3, account=2, seconds=1)], [3, 2]),
        ([running(1), waiting(2, kind=RECHECK, site=1)], []),
        ([waiting(1), waiting(2, kind=APPLY, site=1)], [2]),
        ([waiting(1, started=True), waiting(2, kind=APPLY, site=1)], [1]),
        ([waiting(1, started=True), waiting(2, kind=APPLY, site=1), waiting(3, kind=RECHECK, site=1)], [3]),
        ([waiting(1, kind=RECHECK), waiting(2, kind=APPLY, site=1, started=True)], [2]),
    ],
)
def test_accounts_take_turns_and_quick_jobs_go_first_on_their_site(jobs, order):
    assert [job.id for _, job in line_of(jobs)] == order


@pytest.mark.parametrize(
    ("jobs", "minutes", "stopped"),
    [
        ([running(1), running(2), waiting(3, account=2)], 1, {2}),
        ([running(1), running(2), waiting(3, account=2, seconds=1)], 1, set()),
        ([running(1), waiting(3, account=2)], 999, set()),
        ([running(1), running(2), waiting(3, account=2, kind=RECHECK)], 999, set()),
        ([running(1, kind=APPLY), running(2, kind=APPLY), waiting(3, account=2, kind=RECHECK)], 1, {2}),
        ([running(1), running(2, account=2), waiting(3, account=3)], 1, set()),
        ([running(1), running(2, account=2), waiting(3, account=3)], 11, {2}),
        ([running(1), running(2, account=2), waiting(3)], 11, {1}),
        ([running(1), running(2, account=2), waiting(3, account=3, started=True)], 11, set()),
        ([running(1), running(2, account=2), waiting(3, account=3, started=True)], 181, {2}),
        ([running(1), running(2), waiting(3, account=2), waiting(4, started=True, seconds=1)], 1, set()),
        ([running(1), waiting(2, kind=RECHECK, site=1, seconds=0)], 0, {1}),
        ([running(1), waiting(2, kind=APPLY, site=1)], 999, set()),
        ([running(1, crawled=True), waiting(2, kind=APPLY, site=1)], 0, {1}),
        ([running(1, kind=APPLY), waiting(2, kind=RECHECK, site=1)], 999, set()),
    ],
)
def test_who_steps_aside(jobs, minutes, stopped):
    assert aside(jobs, minutes) == stopped
