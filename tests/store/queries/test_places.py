import pytest

from benchmarks.big_site import fill
from brokenly.store.queries.link_lists import LinkFilter
from brokenly.store.queries.places import by_place


@pytest.mark.both_databases
@pytest.mark.parametrize("search", ["", "HTTPS"])
def test_the_template_comes_first_and_no_post_is_lost_between_screens(db, account, search):
    site, wanted = fill(db, account.id, "trail-notes.com", 12, 60), LinkFilter(search=search)
    whole, total = by_place(db, site.id, wanted, 0, 100)
    assert [place.everywhere for place in whole] == [True] + [False] * (total - 1)
    for size in (1, 5):
        screens = [by_place(db, site.id, wanted, offset, size) for offset in range(0, total + 6, size)]
        assert [place for places, _ in screens for place in places] == whole
        assert {count for _, count in screens} == {total}


@pytest.mark.both_databases
def test_a_long_post_is_counted_whole_though_only_its_start_is_read(db, account, monkeypatch):
    site = fill(db, account.id, "trail-notes.com", 12, 60)
    whole, _ = by_place(db, site.id, LinkFilter(), 1, 100)
    monkeypatch.setattr("brokenly.store.queries.places._LONG_POST", 2)
    cut, _ = by_place(db, site.id, LinkFilter(), 1, 100)
    assert [place.matches for place in cut] == [place.matches for place in whole]
    assert [place.links for place in cut] == [place.links[:2] for place in whole] != []
