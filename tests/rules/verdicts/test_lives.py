"""The decisions that follow a target from its break to its fix."""

import pytest

from brokenly.model.verdict import AlertState, ChangeKind, Status, Verdict
from brokenly.rules.verdicts.changes import Consequence, Untold, consequence_of, suspects_own_network
from brokenly.rules.verdicts.fixes import Ending, Spot, ending_of, successors
from brokenly.rules.verdicts.grouping import Failing, groups_of, news_in

GOOD, BAD, SOLD, WALL, WAITING = (
    Status.HEALTHY,
    Status.BROKEN,
    Status.OUT_OF_STOCK,
    Status.BLOCKED,
    Status.PENDING,
)
NEW, READY, DONE = AlertState


@pytest.mark.parametrize(
    ("before", "after", "untold", "expected"),
    [
        (None, BAD, None, Consequence(ChangeKind.BROKE, NEW)),
        (GOOD, WALL, None, Consequence()),
        (BAD, WALL, Untold(NEW, True), Consequence()),
        (BAD, BAD, Untold(NEW, True), Consequence(untold_becomes=READY)),
        (BAD, SOLD, None, Consequence(ChangeKind.CHANGED, DONE)),
        (BAD, GOOD, None, Consequence(ChangeKind.RECOVERED, READY)),
        (BAD, GOOD, Untold(NEW, True), Consequence(was_a_blip=True)),
        (BAD, GOOD, Untold(NEW, False), Consequence(ChangeKind.RECOVERED, DONE, DONE)),
        (BAD, GOOD, Untold(READY, False), Consequence(ChangeKind.RECOVERED, DONE, DONE)),
        (SOLD, GOOD, None, Consequence(None, READY)),
        (SOLD, GOOD, Untold(NEW, True), Consequence(was_a_blip=True)),
        (SOLD, GOOD, Untold(NEW, False), Consequence(untold_becomes=DONE)),
    ],
)
def test_what_a_verdict_means(before, after, untold, expected):
    assert consequence_of(before, Verdict(after, "ok", ""), False, untold) == expected


@pytest.mark.parametrize(
    ("reason", "change"), [("ok", None), ("no_featured_offer", ChangeKind.RECOVERED)], ids=str
)
def test_a_discontinued_product_whose_page_falls_silent_has_not_recovered(reason, change):
    silent = Verdict(GOOD, reason, "", stock_unstated=True)
    assert consequence_of(Status.UNAVAILABLE, silent, False, None).change == change


@pytest.mark.parametrize(
    ("reasons", "suspect"),
    [
        (["timeout", "no_such_host"], True),
        (["no_such_host"], False),
        (["timeout", "timeout", "not_found"], False),
        (["not_found", "programme_closed", "certificate_expired"], False),
    ],
)
def test_only_silence_from_unrelated_hosts_casts_doubt_on_our_network(reasons, suspect):
    assert suspects_own_network((f"shop{n}.example", reason) for n, reason in enumerate(reasons)) is suspect


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("1a 2a 3a", "1a 4a 3a", {(2, 4)}),
        ("1a 2a 3a", "4a 5a 6a", {(1, 4), (2, 5), (3, 6)}),
        ("1a 2b", "2b", {(1, None)}),
        ("1a 2b", "3c 2b", {(1, 3)}),
        ("1a 2b", "2b 3a", {(1, 3)}),
        ("1a 2b", "3b", {(1, None), (2, 3)}),
        ("1a 2b", "2b 1a", set()),
    ],
)
def test_what_took_a_links_place(before, after, expected):
    old, new = ([Spot(int(spot[0]), spot[1]) for spot in page.split()] for page in (before, after))
    assert successors(old, new) == expected


@pytest.mark.parametrize(
    ("replaced_by", "on_site", "expected"),
    [
        ({}, {}, None),
        ({1: {None}}, {}, Ending(ChangeKind.FIXED, None)),
        ({1: {2, None}}, {2: GOOD}, Ending(ChangeKind.FIXED, 2)),
        ({1: {None, 1}}, {}, None),
        ({1: {2}, 2: {2}}, {}, None),
        ({1: {2}, 2: {2}}, {2: GOOD}, Ending(ChangeKind.FIXED, 2)),
        ({1: {2}}, {2: WAITING}, None),
        ({1: {2}}, {2: WALL}, None),
        ({1: {2, 3}}, {2: GOOD, 3: SOLD}, Ending(ChangeKind.REPLACED, 3)),
        ({1: {2}, 2: {3, 1}}, {3: BAD}, Ending(ChangeKind.REPLACED, 3)),
    ],
)
def test_how_a_problem_ends(replaced_by, on_site, expected):
    assert ending_of(1, replaced_by, on_site) == expected


def failing(target_id, reason="not_found", broke=5, worked=0):
    return Failing(target_id, "awin|7", "shop.example", BAD, reason, None, broke, worked)


@pytest.mark.parametrize(
    ("known", "newcomer", "is_news"),
    [
        ([failing(1, "programme_closed")], failing(9, "programme_closed", 6, worked=4), False),
        ([failing(n) for n in (1, 2, 3)], failing(9, broke=6), False),
        ([failing(n) for n in (1, 2, 3)], failing(9, broke=6, worked=5), True),
        ([failing(n) for n in (1, 2)], failing(9, broke=6, worked=4), True),
    ],
)
def test_joining_a_known_cause_is_no_news(known, newcomer, is_news):
    [group] = groups_of([*known, newcomer], working=())
    assert news_in(group, {one.target_id for one in known}) == [newcomer] * is_news
