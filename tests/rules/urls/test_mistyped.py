import random

import pytest

from brokenly.rules.urls.mistyped import corrected

MEANT = "https://amzn.to/3Tent9x"


@pytest.mark.parametrize(
    "href",
    [
        "amzn.to/3Tent9x",
        " amzn.to/3Tent9x\n",
        f"http://{MEANT}",
        f"https://{MEANT}",
        f"http:// {MEANT}",
        f"http://%20{MEANT}",
        f"//{MEANT}",
        "http://https//amzn.to/3Tent9x",
        "https//amzn.to/3Tent9x",
        "https:/amzn.to/3Tent9x",
        "https:amzn.to/3Tent9x",
        "https;//amzn.to/3Tent9x",
        "https:// amzn.to/3Tent9x",
        "://amzn.to/3Tent9x",
        "ttps://amzn.to/3Tent9x",
        "htps://amzn.to/3Tent9x",
        "hhttps://amzn.to/3Tent9x",
        f"”{MEANT}″",
        f"“{MEANT}”",
        f"‘{MEANT}’",
        f'\\"{MEANT}\\"',
        f"%22{MEANT}%22",
        f"http://”{MEANT}”",
        f"\xa0{MEANT}",
        f"{MEANT}”",
        f"{MEANT}%22",
        MEANT * 2,
        "”amzn.to/3Tent9x”",
    ],
)
def test_a_slip_is_corrected(href):
    assert corrected(href) == MEANT


def test_the_rest_of_the_address_stays_as_written():
    assert corrected("www.Shop.com?a=%7E&amp;b=1#top") == "https://www.Shop.com?a=%7E&amp;b=1#top"
    assert corrected("https://http://shop.com/a_(b)") == "http://shop.com/a_(b)"


@pytest.mark.parametrize(
    "href",
    [
        *("", "#top", "/go/tent", "../tent/", "tent", "?page=2", "notes.md", "setup.py", "tent.html"),
        *(
            "index.php/tent",
            "v1.2/tent",
            "mailto:jo@shop.com",
            "jo@shop.com",
            "tel:555.0100",
            "ftp://a.com/b",
        ),
        *(MEANT, MEANT.upper(), "//amzn.to/3Tent9x", "http:/amzn.to/3Tent9x", "https:///amzn.to/3Tent9x"),
        *("http://localhost:8000/a", "http://[::1]/a", "https://", "http://https://", "“tent”"),
        "https://shop.com/s?k=%22ridge+tent%22",
        "https://shop.com/wiki/Dunkin’",
        f"https://web.archive.org/web/2020/{MEANT}",
        f"https://go.example.com/?url={MEANT}",
    ],
)
def test_what_works_or_cannot_be_guessed_is_left(href):
    assert corrected(href) is None


def test_a_correction_needs_no_correcting():
    pieces = ["http://", "https://", "https", "//", "”", "%22", " ", "www.", "shop.com", "/a", "?b=", ":"]
    chance, seen = random.Random(7), 0
    for _ in range(20_000):
        if meant := corrected("".join(chance.choices(pieces, k=chance.randint(1, 7)))):
            seen += 1
            assert meant.startswith(("http://", "https://"))
            assert corrected(meant) is None, meant
    assert seen > 100


def test_a_search_for_a_size_in_inches_is_sound_but_a_quote_after_a_tag_is_not():
    assert corrected("https://www.amazon.com/s?tag=me-20&k=monitor+27%22") is None
    assert (
        corrected("https://www.amazon.com/s?k=tv&tag=me-20%22") == "https://www.amazon.com/s?k=tv&tag=me-20"
    )


@pytest.mark.parametrize(
    ("ending", "is_sound"),
    [
        ("/pan/?aff=7&attribute_size=12", True),
        ("/s?k=drill+bit+3%2F8", True),
        ("/products/kettle-2", False),
        ("/s?k=monitor%2027", True),
        ("/s?k=frame+8x10", True),
        ("/item/40417", False),
        ("/dp/B000ABC123", False),
        ("/pan/?aff=7", False),
    ],
)
def test_an_inch_mark_is_no_stray_quote(ending, is_sound):
    assert (corrected(f"https://shop.com{ending}%22") is None) is is_sound
