import pytest

from brokenly.model.links import Route
from brokenly.rules.affiliate.networks import CLICK_IDS, NETWORKS, SHAPES, network_at, network_name
from brokenly.rules.affiliate.shapes import ANY_HOST


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("www.awin1.com/closedMerchant.html", "awin"),
        ("www.awin.com/gb", "awin"),
        ("members.cj.com/expired.jsp", "cj"),
        ("cj.dotomi.com/abc", "cj"),
        ("www.ojrq.net/p/", "impact"),
        ("go.brand.example/c/111/222/333", "impact"),
        ("www.shareasale.com/notactive.html", "shareasale"),
        ("www.flexoffers.com/invalidlink/", "flexoffers"),
        ("hop-apps.clickbank.net/?errCode=accntstate", "clickbank"),
        ("rover.ebay.co.uk/rover/1/2/3", "ebay"),
    ],
)
def test_a_networks_own_pages_are_known(url, key):
    assert network_at(f"https://{url}") is NETWORKS[key]


@pytest.mark.parametrize(
    "url",
    [
        "www.amazon.com/?tag=me-20",
        "www.ebay.com/itm/1?campid=1",
        "www.booking.com/?aid=1",
        "www.shopltk.com/explore/me",
        "shopmy.us/collections/1",
        "geni.us/abc",
        "www.digistore24.com/product/1",
        "www.shareasale.com/shareasale.cfm?merchantID=1",
        "impact.com/partners/",
        "www.rakuten.co.jp/",
    ],
)
def test_a_page_meant_for_visitors_is_no_networks(url):
    assert network_at(f"https://{url}") is None


def test_names_and_click_ids_come_from_the_table():
    assert [network_name(key) for key in ("cj", "gone", None)] == ["CJ", "gone", "Unknown network"]
    assert {"awc", "cjevent", "irclickid", "ranmid"} <= CLICK_IDS


def test_every_shape_in_the_table_is_sound():
    for shape in SHAPES:
        shape.read("shop.example", f"/?{shape.key_parameter}")  # compiles its patterns
        names = f"{shape.publisher} {shape.deal} {shape.sub} {shape.to} {shape.marks} {shape.key_parameter}"
        assert shape.on and names == names.lower(), shape
        assert shape.on != ANY_HOST or shape.path or shape.needs, shape
        assert (shape.route is Route.PARAMETER) == bool(shape.marks), shape
    assert {shape.network for shape in SHAPES} == {*NETWORKS, None} - {"custom", "amazon-attribution"}
