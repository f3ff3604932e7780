import pytest

from brokenly.rules.youtube.description import anchors_in
from brokenly.rules.youtube.listing import Completeness, judge_listing

A, B = "https://amzn.to/3aB", "https://shop.com/wiki/Tent_(blue)?a=1,2"


@pytest.mark.parametrize(
    ("description", "found"),
    [
        (f"Tent ►{A}", [(A, "Tent")]),
        (f"🔥Tent👉🏽{A}🔥", [(A, "Tent")]),
        (f"Get it at {A}.", [(A, "Get it at")]),
        (f"Tent ({A}), pegs [{B}]", [(A, "Tent"), (B, "pegs")]),
        (f"{A},{B}", [(A, ""), (B, "")]),
        (f"My tent:\r\n{A}\r\n{B} - pegs", [(A, "My tent"), (B, "pegs")]),
        (f"*{A}* and {A}\u200b", [(A, "and")]),
        ("amzn.to/3aB and https:// alone", []),
    ],
)
def test_links_end_where_youtube_ends_them(description, found):
    assert [(anchor.url, anchor.text) for anchor in anchors_in(description)] == found


@pytest.mark.parametrize(
    ("listed", "promised", "on_channel", "listing"),
    [
        (100, 100, 100, Completeness.WHOLE),
        (100, 104, 100, Completeness.WHOLE),
        (100, 100, None, Completeness.WHOLE),
        (99, 99, 100, Completeness.NEARLY_WHOLE),
        (99, 100, 100, Completeness.PARTIAL),
        (50, 50, 100, Completeness.PARTIAL),
        (50, 100, None, Completeness.PARTIAL),
        (19_990, 20_000, 31_000, Completeness.CAPPED),
        (500, 20_000, 31_000, Completeness.PARTIAL),
    ],
)
def test_a_listing_is_weighed_against_the_channels_count(listed, promised, on_channel, listing):
    assert judge_listing(listed, promised, on_channel) is listing
