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
