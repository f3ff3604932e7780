import pytest

from brokenly.model.jobs import Fate
from brokenly.rules.crawling.crawl_belief import CrawlTally, Trouble, are_many_unlisted, judge_crawl

BELIEVED, FAILS, ASKS = None, False, True


def outcome(tally, confirmed=False):
    disbelief = judge_crawl(tally, confirmed)
    return disbelief and disbelief.can_confirm


def trouble(fate, pages, posts=0):
    return Trouble(fate=fate, cause="Why.", example="https://camp.example/a/", pages=pages, posts=posts)


def later(known, known_posts, fate, pages, posts):
    losses = [trouble(fate, pages, posts)]
    return CrawlTally(asked=known, read=known - pages, known=known, known_posts=known_posts, losses=losses)


@pytest.mark.parametrize(
    ("tally", "unconfirmed", "confirmed"),
    [
        (later(10, 10, Fate.VANISHED, 5, 5), BELIEVED, BELIEVED),
        (later(10, 10, Fate.VANISHED, 6, 6), ASKS, BELIEVED),
        (later(10, 10, Fate.DOUBTED, 10, 10), ASKS, BELIEVED),
        (later(10, 10, Fate.FAILED, 9, 9), FAILS, FAILS),
        (later(1, 1, Fate.VANISHED, 1, 1), ASKS, BELIEVED),
        (later(2, 1, Fate.FAILED, 1, 1), BELIEVED, BELIEVED),
        (later(3, 2, Fate.DOUBTED, 2, 2), ASKS, BELIEVED),
        (later(100, 10, Fate.FAILED, 10, 10), FAILS, FAILS),  # the posts, among many tag pages
        (later(100, 10, Fate.VANISHED, 90, 0), BELIEVED, BELIEVED),  # the tag pages
        (later(100, 0, Fate.VANISHED, 90, 0), ASKS, BELIEVED),
        (CrawlTally(asked=0, read=0), FAILS, FAILS),
        (CrawlTally(asked=1, read=0, errors=[trouble(Fate.FAILED, 1)]), FAILS, FAILS),
        (CrawlTally(asked=10, read=10), BELIEVED, BELIEVED),
        (CrawlTally(asked=10, read=10, blank=9), FAILS, FAILS),
        (CrawlTally(asked=10, read=10, blank=3), BELIEVED, BELIEVED),
        (CrawlTally(asked=10, read=1, errors=[trouble(Fate.FAILED, 9)]), FAILS, FAILS),
        (
            CrawlTally(asked=10, read=1, errors=[trouble(Fate.FAILED, 9)], found_links=True),
            BELIEVED,
            BELIEVED,
        ),
        (CrawlTally(asked=10, read=1, walled=9, found_links=True), FAILS, FAILS),
    ],
)
def test_whether_a_crawl_is_believed(tally, unconfirmed, confirmed):
    assert (outcome(tally), outcome(tally, confirmed=True)) == (unconfirmed, confirmed)


def test_the_commonest_cause_is_named():
    assert judge_crawl(later(10, 10, Fate.FAILED, 9, 9)).message == (
        "9 of 10 known pages could not be read, so every link was kept. https://camp.example/a/: Why."
    )


@pytest.mark.parametrize(
    ("unlisted", "known", "many"),
    [(1, 1, False), (2, 3, True), (4, 10, False), (10, 100, True), (99, 1000, False)],
)
def test_when_a_list_has_shrunk_too_much(unlisted, known, many):
    assert are_many_unlisted(unlisted, known) is many
