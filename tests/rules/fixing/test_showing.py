import pytest

from brokenly.model.links import Anchor, Section
from brokenly.rules.edits.values import LinkEdit
from brokenly.rules.fixing.showing import Shown, redirect_showing, showing

A, B, C = (f"https://shop.example/item-{n}" for n in (1, 10, 2))
REPLACE, UNLINK, SPONSOR = LinkEdit(A, B), LinkEdit(A, unlink=True), LinkEdit(A, sponsor=True)
IN_MENU = Anchor(A, section=Section.HEADER)


@pytest.mark.parametrize(
    ("edits", "anchors", "expected"),
    [
        ([REPLACE], [Anchor(B)], Shown.NEW),
        ([REPLACE], [Anchor(A), Anchor(B)], Shown.OLD),
        ([REPLACE], [IN_MENU, Anchor(B)], Shown.NEW),
        ([REPLACE], [], Shown.NEITHER),
        ([REPLACE, LinkEdit(B, C)], [Anchor(B), Anchor(C)], Shown.NEW),
        ([REPLACE, LinkEdit(B, C)], [Anchor(A), Anchor(B)], Shown.OLD),
        ([UNLINK], [], Shown.NEW),
        ([UNLINK], [Anchor(A)], Shown.OLD),
        ([UNLINK], [IN_MENU], Shown.NEITHER),
        ([SPONSOR], [Anchor(A, rel="sponsored"), IN_MENU], Shown.NEW),
        ([SPONSOR], [Anchor(A)], Shown.OLD),
    ],
)
def test_what_a_posts_page_shows(edits, anchors, expected):
    assert showing(edits, anchors, only_post=True) is expected


def test_an_edit_to_the_menu_is_judged_by_the_whole_page():
    assert showing([REPLACE], [IN_MENU, Anchor(B)], only_post=False) is Shown.OLD


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        (B, Shown.NEW),
        (f"{B}?from=top", Shown.NEW),
        (A, Shown.OLD),
        (C, Shown.NEITHER),
        (None, Shown.NEITHER),
    ],
)
def test_where_a_cloak_leads(location, expected):
    assert redirect_showing(location, A, B) is expected
