from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.rules.quota import SiteQueue, share_out

START = datetime(2024, 1, 1, tzinfo=UTC)


def queues_of(rows):
    """Rows are (carried, fresh, used), the longest waiting first."""
    return [SiteQueue(site, *row, START + timedelta(hours=site)) for site, row in enumerate(rows)]


COUNTS = st.integers(0, 30)
QUEUES = st.lists(st.tuples(COUNTS, COUNTS, COUNTS), max_size=6).map(queues_of)
CHECKS = st.integers(0, 200)


@pytest.mark.parametrize(
    ("remaining", "rows", "shares"),
    [
        (100, [(0, 500, 0), (0, 10, 0), (0, 500, 0)], [45, 10, 45]),
        (100, [(0, 500, 0), (80, 500, 0)], [20, 80]),
        (50, [(0, 500, 0), (80, 0, 900)], [0, 50]),
        (60, [(0, 500, 40), (0, 500, 0)], [10, 50]),
        (4, [(0, 9, 0)] * 3, [2, 1, 1]),
        (-5, [(3, 3, 0)], [0]),
        (10**12, [(0, 10**12, 0)] * 2, [10**12 // 2] * 2),
    ],
)
def test_checks_are_shared_fairly(remaining, rows, shares):
    assert share_out(remaining, queues_of(rows)[::-1]) == dict(enumerate(shares))


@given(CHECKS, QUEUES)
def test_nothing_is_overspent_or_wasted(remaining, queues):
    shares = share_out(remaining, queues)
    assert sum(shares.values()) == min(remaining, sum(q.carried + q.fresh for q in queues))
    assert all(0 <= shares[q.site_id] <= q.carried + q.fresh for q in queues)


@given(CHECKS, QUEUES)
def test_no_fresh_link_goes_before_a_carried_one(remaining, queues):
    shares = share_out(remaining, queues)
    to_carried = sum(min(shares[q.site_id], q.carried) for q in queues)
    assert to_carried == min(remaining, sum(q.carried for q in queues))


@given(CHECKS, QUEUES)
def test_no_site_is_served_far_past_one_that_still_waits(remaining, queues):
    queues = [replace(q, carried=0) for q in queues]
    shares = share_out(remaining, queues)
    for served, waiting in permutations(queues, 2):
        if shares[served.site_id] and shares[waiting.site_id] < waiting.fresh:
            assert served.used + shares[served.site_id] <= waiting.used + shares[waiting.site_id] + 1


@given(CHECKS, QUEUES, st.data())
def test_asking_in_turn_gives_the_same_as_asking_at_once(remaining, queues, data):
    at_once = share_out(remaining, queues)
    for site in data.draw(st.permutations(range(len(queues)))):
        taken, queue = share_out(remaining, queues)[site], queues[site]
        assert taken == at_once[site]
        carried = min(taken, queue.carried)
        queues[site] = replace(
            queue,
            carried=queue.carried - carried,
            fresh=queue.fresh - taken + carried,
            used=queue.used + taken,
        )
        remaining -= taken


@given(st.integers(1, 8), st.lists(st.integers(1, 12), min_size=1, max_size=6))
def test_no_link_starves(allowance, sizes):
    last_checked = [[-1] * size for size in sizes]
    for cycle in range(sum(sizes) * len(sizes)):
        queues = []
        for site, links in enumerate(last_checked):
            fresh = links.count(cycle - 1)
            queues.append(SiteQueue(site, len(links) - fresh, fresh, 0, START + timedelta(days=min(links))))
        for site, share in share_out(allowance, queues).items():
            last_checked[site] = last_checked[site][share:] + [cycle] * share
    assert min(map(min, last_checked)) >= 0
