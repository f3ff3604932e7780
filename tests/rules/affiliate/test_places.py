from types import SimpleNamespace

import pytest

from brokenly.model.links import Section
from brokenly.rules.affiliate.places import is_listing, places_of

HOME = 0


def on(page_id, text="Buy", section=Section.BODY, in_widget=False, quoted=False):
    return SimpleNamespace(
        page_id=page_id, anchor_text=text, section=section, in_widget=in_widget, quoted=quoted
    )


@pytest.mark.parametrize(
    ("showings", "posts_on_site", "places"),
    [
        ([on(1), on(2), on(3)], 3, "post post post"),
        ([on(1, section=Section.FOOTER), on(2, in_widget=True), on(2)], 3, "every_page every_page post"),
        ([on(1, in_widget=True), on(2, in_widget=True)], 300, "post post"),
        ([on(n, in_widget=True) for n in range(10)], 300, "every_page " * 10),
        ([on(HOME), on(1), on(2, quoted=True)], 5, "copy post copy"),
        ([on(HOME, "Our pick"), on(1)], 5, "post post"),
        ([on(HOME), on(2, quoted=True)], 5, "post post"),
    ],
)
def test_where_a_link_lives(showings, posts_on_site, places):
    assert places_of(showings, frozenset({HOME}), posts_on_site) == places.split()


def test_listings_are_told_from_posts():
    paths = (
        "/ /page/2/ /category/tents/ /2024/05/ /?cat=3 /tents/ /2024/05/tents/ /?p=3 /price-tags-explained/"
    )
    assert [is_listing(f"https://blog.example{path}") for path in paths.split()] == [True] * 5 + [False] * 4
