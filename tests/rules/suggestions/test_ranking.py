"""The pairs here are model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.model.suggestions import Candidate, Origin
from brokenly.pipeline.suggesting.catalogue import catalogue_of
from brokenly.rules.barcodes import barcode
from brokenly.rules.suggestions.ranking import ranked
from brokenly.rules.suggestions.wanted import Wanted


def offer(title, **known):
    return Candidate(Origin.FEED, title, f"https://shop.example/{title}", **known)


def judged(wanted, *offers):
    wanted = wanted if isinstance(wanted, Wanted) else Wanted(wanted)
    offers = [offer(one) if isinstance(one, str) else one for one in offers]
    return [(match.candidate.title, bool(match.proof)) for match in ranked(wanted, offers, lambda _: 0.75)]


@pytest.mark.parametrize(
    ("wanted", "offered"),
    [
        ("Aurel QX-1000M4 Headphones", "Aurel QX1000M4 Wireless Noise Cancelling Over-Ear Headphones"),
        ("Aurel Black Receiver - TR506B", "Aurel TR-506 A/V Receiver"),
        ("Heron Atlas AG 65 Backpack", "Heron Atlas AG 65 Backpack - Men's"),
        ("Lodestar 5 Quart Dutch Oven", "Lodestar Dutch Oven, 5-Qt"),
        ("Crème Brûlée Torch by Forgeware", "Forgeware creme brulee torch"),
        ("ledgerly home accounts 2024", "ledgerly 40871 home accounts 2024 win"),
        ("The Salt Road: A Novel by Mara Quill", "Salt Road - Mara Quill (Novel)"),
        ("Heron TrailRunner Water Filter", "Heron Trail Runner Water Filters"),
        ("山田 軽量テント 二人用", "山田 軽量テント 二人用 新品"),
    ],
)
def test_the_same_product(wanted, offered):
    assert judged(wanted, offered) == [(offered, True)]


@pytest.mark.parametrize(
    ("wanted", "offered"),
    [
        ("Aurel QX-1000M4 Headphones", "Aurel QX-1000M5 Headphones"),
        ("Aurel QX-1000M4 Headphones, Black", "Aurel QX-1000M4 Headphones, Silver"),
        ("Aurel QX-1000M4 Headphones", "Aurel QX-1000M4 Headphones (Renewed)"),
        ("Aurel QX-1000M4 Headphones", "Aurel QX-1000M4 Headphones, 2-Pack"),
        ("Aurel Z600 Camera", "Aurel Z600 II Camera"),
        ("Nova S24 Phone", "Nova S24 Ultra Phone"),
        ("Nova S24 Phone 128GB", "Nova S24 Phone 256 GB"),
        ("Nova MX510 SSD 1TB", "Nova MX510 SSD 500GB"),
        ("Heron K87X1 Pocket Shirt Size M", "Heron K87X1 Pocket Shirt Size L"),
        ("Heron CW2288 Trail Shoe Size 9", "Heron CW2288 Trail Shoe Size 12"),
        ("Heron Atlas AG 65 Backpack", "Heron Atlas AG 50 Backpack"),
        ("Heron Men's Storm Rain Jacket", "Heron Women's Storm Rain Jacket"),
        ("Heron Storm Rain Jacket", "Kestrel Storm Rain Jacket"),
        ("Heron Storm Down Jacket", "Heron Storm Down Hooded Jacket"),
        ("Lodestar 5 Quart Dutch Oven", "Lodestar 7 Quart Dutch Oven"),
        ("Lodestar 5 Quart Dutch Oven", "Lodestar Dutch Oven"),
        ("ledgerly home accounts 2024", "ledgerly home accounts 2025"),
        ("ledgerly home accounts 2024", "ledgerly home accounts 2024 upgrade"),
        ("Kestrel 6-Disc CD Changer", "Aurel 6-Disc CD Changer"),
        ("Aurel Red Camera Case LC-TW20/R", "Aurel Camera Case LC-TW20/B"),
        ("Ledgerly Office for Mac Home Edition", "Ledgerly Office Mac Home Edition Upgrade"),
        ("camping stove", "Camping Stove"),
        ("2 Person Backpacking Tent", "Heron 2 Person Backpacking Tent"),
    ],
)
def test_a_similar_product(wanted, offered):
    assert judged(wanted, offered) == [(offered, False)]


@pytest.mark.parametrize(
    ("wanted", "offered"),
    [
        ("Aurel Black Headphones", "Aurel Black Television"),
        ("Aurel QX-1000M4 Headphones", "Hard Case for Aurel QX-1000M4 Headphones"),
        ("Aurel QX-1000M4 Headphones", "Aurel QX-1000M4 Headphones Case"),
        ("Aurel QX-1000M4 Headphones", "Ear Pads Compatible with Aurel QX-1000M4 Headphones"),
        ("Aurel QX-1000M4 Headphones", "Aurel QX-1000M4 Replacement Ear Pads"),
        ("Heron Hubba 2 Tent", "Heron Hubba 2 Tent Footprint"),
        ("Firefly Camping Stove", "Wool Socks"),
        ("Firefly Camping Stove", "Firefly Camping Chair"),
        ("Firefly FX200 Camping Stove", "Nova FX200 Graphics Card"),
        ("", "Wool Socks"),
    ],
)
def test_an_unrelated_product(wanted, offered):
    assert judged(wanted, offered) == []


def test_a_barcode_outweighs_the_name_either_way():
    wanted = Wanted("Firefly FX-200 Stove", barcode("036000291452"))
    offers = offer("Firefly FX-200 Stove", gtin="4006381333931"), offer("Kocher", gtin="0036000291452")
    assert judged(wanted, *offers) == [("Kocher", True), ("Firefly FX-200 Stove", False)]


def test_a_name_that_does_not_state_the_wanted_colour_is_not_surely_the_same():
    name = "Heron Atlas Alpine Touring Trekking Expedition Hiking Frame Pack"
    assert [judged(wanted, name)[0][1] for wanted in (name, f"{name} Black")] == [True, False]


def test_a_part_number_beside_the_name_counts():
    assert judged(Wanted("Firefly Stove", mpn="FX-200"), offer("Firefly Gas Stove", mpn="fx200"))[0][1]


def test_two_products_that_fit_as_well_leave_doubt_but_two_listings_of_one_do_not():
    colours = judged("Firefly FX-200 Stove", "Firefly FX-200 Stove, Red", "Firefly FX-200 Stove, Blue")
    listings = judged("Firefly FX-200 Stove", "Firefly FX-200 Gas Stove", "Firefly Camp Stove FX200")
    assert [[sure for _, sure in found] for found in (colours, listings)] == [[False, False], [True, True]]


@given(st.text(), st.text(alphabet="aZ09 -./'\"(,é²٣"), st.text())
def test_any_text_can_be_indexed_sought_and_ranked(name, title, code):
    same = offer(title + name, gtin="036000291452", mpn=code, brand=code)
    wanted = Wanted(name + title, barcode("036000291452"), code)
    with catalogue_of([offer(title), offer(name, gtin=code), same]) as catalogue:
        assert ranked(wanted, catalogue.shortlist(wanted), catalogue.rarity)[0].candidate == same
