import pytest

from brokenly.rules.barcodes import barcode
from brokenly.rules.suggestions.wanted import Clues, wanted_by

BY_NUMBER, BY_NAME = (
    "https://www.peak.com/p/81734",
    "https://www.peak.com/products/heron-atlas-65-pack-881734.html",
)


@pytest.mark.parametrize(
    ("anchor", "heading", "page", "name", "is_guess"),
    [
        ("Heron Atlas 65", "Other packs", BY_NAME, "Heron Atlas 65", False),
        ("Buy the Heron Atlas 65 at Peak for $270", "", BY_NUMBER, "Heron Atlas 65", False),
        (
            "Check the latest price on Amazon",
            "Best overall: Heron Atlas 65",
            BY_NUMBER,
            "Heron Atlas 65",
            True,
        ),
        ("Peak", "3. Heron Atlas 65 review", BY_NUMBER, "Heron Atlas 65", True),
        ("this pack", "Heron Atlas 65 Pack", BY_NAME, "Heron Atlas 65 Pack", False),
        ("here", "What we carried in Peru", BY_NAME, "heron atlas 65 pack", False),
        ("head torch", "What we carried in Peru", BY_NUMBER, "head torch", False),
        (
            "",
            "",
            "https://www.amazon.com/Heron-Atlas-Pack/dp/B0CAMP0001/ref=sr_1_1",
            "Heron Atlas Pack",
            False,
        ),
        ("https://www.peak.com/p/81734", "Final thoughts", BY_NUMBER, "", False),
        ("Buy now", "", "", "", False),
    ],
)
def test_what_a_link_was_for(anchor, heading, page, name, is_guess):
    wanted = wanted_by(Clues(anchor_texts=[anchor], headings=[heading], page=page))
    assert (wanted.name, wanted.is_guess) == (name, is_guess)


def test_the_pages_own_name_comes_first():
    assert (
        wanted_by(Clues(product="Atlas 65", brand="Heron", anchor_texts=["my big red pack"])).name
        == "Heron Atlas 65"
    )


@pytest.mark.parametrize("written", ["", "0000000000000", "036000291453", "n/a", "3.6E+10", "17"])
def test_a_stand_in_is_no_barcode(written):
    assert barcode(written) == ""
