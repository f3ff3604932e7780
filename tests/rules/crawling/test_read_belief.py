from dataclasses import replace
from datetime import timedelta

import pytest

from brokenly.model.documents import FormerPage, Outline
from brokenly.rules.crawling.read_belief import Commonplace, Doubt, has_outlasted, judge_read, loses_nothing

SIDEBAR, BANNER, PRODUCT, OTHER_PRODUCT, NOTICE = range(5)
THEME = Commonplace(theme=frozenset({SIDEBAR, BANNER}))
EVERYWHERE = replace(THEME, arrivals=frozenset({NOTICE, OTHER_PRODUCT}), titles=frozenset({"Pause"}))
TEXT = {10: 1000, 11: 1000}


def page(text, links=(), title="Tent", themed=True, **flags):
    passages = text | ({SIDEBAR: 5000} if themed else {})
    links = frozenset([*links, *([BANNER] if themed else [])])
    return Outline(
        title=title,
        size=sum(passages.values()),
        passages=passages,
        links=links,
        post_links=links,
        frame=frozenset({1} if themed else ()),
        **flags,
    )


POST = FormerPage(title="Tent", outline=page(TEXT, [PRODUCT]))
UNOUTLINED = FormerPage(title="Tent", outline=None, placements=2)


@pytest.mark.parametrize(
    ("was", "now", "common", "doubt"),
    [
        (POST, page(TEXT), THEME, None),
        (POST, page({10: 1000}, title="Tents"), THEME, None),
        (POST, page(TEXT, title="Tent | Camp", themed=False), THEME, None),
        (POST, page({12: 1500}, title="Stove"), THEME, None),
        (POST, page({NOTICE: 2000}, title="Stove"), EVERYWHERE, None),
        (POST, page(TEXT, [OTHER_PRODUCT], closed=False), THEME, None),
        (POST, page({12: 40}, [PRODUCT]), THEME, None),
        (POST, page({12: 40}, [OTHER_PRODUCT]), THEME, None),
        (POST, page(TEXT, [PRODUCT], closed=False), THEME, None),
        (POST, page(TEXT, closed=False), THEME, Doubt.CUT),
        (POST, page({10: 1000}, [PRODUCT], closed=False, cut=True), THEME, Doubt.CUT),
        (POST, page({NOTICE: 40}), THEME, Doubt.EMPTIED),
        (POST, page({NOTICE: 1500}), EVERYWHERE, Doubt.ALIKE),
        (POST, page({NOTICE: 1500}, [OTHER_PRODUCT], "Pause"), EVERYWHERE, Doubt.ALIKE),
        (POST, page({12: 1500}, breadth=2), THEME, Doubt.EMPTIED),
        (POST, page({}), THEME, Doubt.BARE),
        (POST, page({12: 90}, title="", themed=False, closed=False), THEME, Doubt.BARE),
        (POST, page({12: 3000}, title="Pause", themed=False), THEME, Doubt.STRANGER),
        (POST, page({10: 1000}, asks_password=True), THEME, Doubt.SIGN_IN),
        (UNOUTLINED, page(TEXT), THEME, None),
        (UNOUTLINED, page({}, [PRODUCT], "Tents"), THEME, None),
        (UNOUTLINED, page(TEXT, closed=False), THEME, Doubt.CUT),
        (UNOUTLINED, page({12: 40}, themed=False), THEME, Doubt.EMPTIED),
        (UNOUTLINED, page({NOTICE: 1500}, title="Pause", themed=False), EVERYWHERE, Doubt.ALIKE),
    ],
)
def test_whether_a_read_is_believed(was, now, common, doubt):
    assert judge_read(was, now, common) is doubt


@pytest.mark.parametrize(
    ("was", "now", "at_once"),
    [
        (POST, POST.outline, True),
        (POST, page(TEXT | {12: 500}, [PRODUCT, OTHER_PRODUCT]), True),
        (POST, page(TEXT), False),
        (POST, page(TEXT, [PRODUCT], "Tents"), False),
        (POST, page({}, [PRODUCT]), False),
        (POST, page(TEXT, [PRODUCT], closed=False), False),
        (UNOUTLINED, POST.outline, False),
    ],
)
def test_only_a_read_that_loses_nothing_is_stored_at_once(was, now, at_once):
    assert loses_nothing(was, now) is at_once


@pytest.mark.parametrize(
    ("doubt", "now", "reads", "days", "believed"),
    [
        (Doubt.EMPTIED, page({12: 40}), 2, 0, False),
        (Doubt.EMPTIED, page({12: 40}), 3, 0, True),
        (Doubt.EMPTIED, page({12: 40}, title="Withdrawn"), 4, 0, False),
        (Doubt.EMPTIED, page({12: 40}, title="Withdrawn"), 5, 0, True),
        (Doubt.ALIKE, page({12: 40}), 50, 6, False),
        (Doubt.DETOUR, None, 2, 7, True),
        (Doubt.BARE, page({12: 40}, title=""), 50, 90, False),
        (Doubt.CUT, page(TEXT, cut=True), 50, 90, False),
    ],
)
def test_how_long_a_doubt_lasts(doubt, now, reads, days, believed):
    assert has_outlasted(doubt, POST, now, reads, timedelta(days)) is believed


def test_what_pages_share_is_commonplace():
    posts = [page({10 + n: 500}, [20 + n], f"Post {n}") for n in range(4)]
    down = page({NOTICE: 40}, title="Pause")
    changes = [(FormerPage(title=post.title, outline=post), down) for post in posts[:2]]
    assert Commonplace.among(posts, changes) == replace(EVERYWHERE, arrivals=frozenset({NOTICE}))
