import pytest

from brokenly.model.links import Anchor, Section
from brokenly.rules.edits.values import LinkEdit
from brokenly.rules.fixing.showing import Showing, redirect_showing, showing

A, B, C = (f"https://shop.example/item-{n}" for n in (1, 10, 2))
REPLACE, UNLINK, SPONSOR = LinkEdit(A, B), LinkEdit(A, unlink=True), LinkEdit(A, sponsor=True)
IN_MENU = Anchor(A, section=Section.HEADER)


@pytest.mark.parametrize(
    ("edits", "anchors", "expected"),
    [
        ([REPLACE], [Anchor(B)], Showing.NEW),
        ([REPLACE], [Anchor(A), Anchor(B)], Showing.OLD),
        ([REPLACE], [IN_MENU, Anchor(B)], Showing.NEW),
        ([REPLACE], [], Showing.NEITHER),
        ([REPLACE, LinkEdit(B, C)], [Anchor(B), Anchor(C)], Showing.NEW),
        ([REPLACE, LinkEdit(B, C)], [Anchor(A), Anchor(B)], Showing.OLD),
        ([UNLINK], [], Showing.NEW),
        ([UNLINK], [Anchor(A)], Showing.OLD),
        ([UNLINK], [IN_MENU], Showing.NEITHER),
        ([SPONSOR], [Anchor(A, rel="sponsored"), IN_MENU], Showing.NEW),
        ([SPONSOR], [Anchor(A)], Showing.OLD),
    ],
)
def test_what_a_posts_page_shows(edits, anchors, expected):
    assert showing(edits, anchors, only_post=True) is expected


def test_an_edit_to_the_menu_is_judged_by_the_whole_page():
    assert showing([REPLACE], [IN_MENU, Anchor(B)], only_post=False) is Showing.OLD


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        (B, Showing.NEW),
        (f"{B}?from=top", Showing.NEW),
        (A, Showing.OLD),
        (C, Showing.NEITHER),
        (None, Showing.NEITHER),
    ],
)
def test_where_a_cloak_leads(location, expected):
    assert redirect_showing(location, A, B) is expected
