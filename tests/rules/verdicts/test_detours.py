import pytest

from brokenly.model.trace import Fullness, Stock
from tests.rules.verdicts.test_judge import AMAZON, ITEM, OPAQUE, SHOP, TENT, awin, verdict

GRID, PRODUCT = {"listing": True}, {"shows_product": True}
THIN, FULL = {"fullness": Fullness.THIN}, {"fullness": Fullness.FULL}
NEW = "https://www.peak.example"
FEED = "https://www.awin1.com/pclick.php?p=123&a=2&m=1"


@pytest.mark.parametrize(
    ("meant", "end", "page", "reason"),
    [
        (TENT, SHOP + "/collections/tents", {}, "category"),
        (TENT, SHOP + "/product-category/camping/", {}, "category"),
        (TENT, SHOP + "/en/shop/", {}, "category"),
        (TENT, SHOP + "/camping/tents.html", GRID, "category"),
        (SHOP + "/tents/ridge-dome-tent.html", SHOP + "/tents/", GRID, "category"),
        (TENT, SHOP + "/camping/tents.html", {}, "ok"),
        (TENT, SHOP + "/collections/tents/products/ridge", {}, "ok"),
        (TENT, SHOP + "/c/dome", PRODUCT, "ok"),
        (TENT, SHOP + "/products/dome", GRID, "ok"),
        (TENT, SHOP + "/dome-60417.html", GRID, "ok"),
        (TENT, SHOP + "/dome", GRID | {"title": "Ridge Tent II"}, "ok"),
        (TENT, TENT, GRID, "ok"),
        (SHOP + "/products/tents", SHOP + "/collections/tents", GRID, "ok"),
        (SHOP + "/collections/sale", SHOP + "/collections/all", GRID, "ok"),
        (SHOP + "/tents.html", SHOP + "/camping/shelters", GRID, "ok"),
        (TENT, SHOP + "/pages/hups", THIN, "other_page"),
        (TENT, SHOP + "/pages/hups", FULL, "ok"),
        (TENT, SHOP + "/dome", THIN | PRODUCT, "ok"),
        (TENT, SHOP + "/dome", THIN | {"title": "Ridge II"}, "ok"),
        (SHOP + "/p/60417", SHOP + "/dome-60417", THIN, "ok"),
        (SHOP + "/hosting", SHOP + "/en/Error.aspx?from=hosting", THIN, "other_page"),
        (SHOP + "/hosting", SHOP + "/maintenance", FULL, "ok"),
        (SHOP + "/oils", SHOP + "/bikes/maintenance", THIN, "ok"),
        (SHOP + "/maintenance", SHOP + "/maintenance", THIN, "ok"),
        (TENT, SHOP + "/on/demandware.store/Sites-shop-Site/en_GB/Home-Show", {}, "locale_homepage"),
        (TENT, NEW + "/slot/daftar", {"title": "Situs slot"}, "other_site"),
        (TENT, NEW + "/products/ridge-tent", {"title": "Situs slot"}, "other_site"),
        (TENT, NEW + "/products/cheap-watch", PRODUCT | {"stock": Stock.IN_STOCK}, "other_site"),
        (SHOP + "/ridge-tent.html", NEW + "/slot", {"title": "Situs slot"}, "other_site"),
        (SHOP + "/p/1234", NEW + "/slot", {"title": "Situs slot"}, "other_site"),
        (TENT, NEW + "/products/ridge-tent", PRODUCT | {"stock": Stock.OUT_OF_STOCK}, "out_of_stock"),
        (TENT, NEW + "/p/77", {"title": "Ridge Tent | Peak"}, "ok"),
        (SHOP + "/p/1234", NEW + "/p/77", PRODUCT, "ok"),
        (TENT, "https://www.shop.de/zelte/grat", {"title": "Zelt"}, "ok"),
        (SHOP + "/pricing-plans", NEW + "/pricing-plans", {"title": "What it costs"}, "ok"),
        ("https://unknown.net/a/b7", NEW + "/offer", {"title": "Offer"}, "ok"),
    ],
)
def test_a_product_that_leads_elsewhere_has_moved_or_gone(meant, end, page, reason):
    assert verdict(awin(meant), meant, end, **page).reason == reason


@pytest.mark.parametrize(
    ("urls", "page", "reason"),
    [
        (["https://blog.com/deals/best-hosting", NEW + "/special"], {"title": "Offer"}, "ok"),
        ([ITEM, AMAZON + "/b?node=1"], {}, "category"),
        ([FEED, SHOP + "/?awc=1"], {}, "homepage"),
        ([FEED, SHOP + "/search?q=tent"], {}, "search_results"),
        ([FEED, SHOP + "/collections/all"], GRID, "category"),
        ([FEED, SHOP], PRODUCT, "ok"),
        ([FEED, TENT], {}, "ok"),
        (["https://www.awin1.com/awclick.php?mid=1&id=2", SHOP], {}, "ok"),
        ([OPAQUE, SHOP + "/collections/all"], GRID, "ok"),
    ],
)
def test_a_hidden_destination_counts_only_if_it_is_known_to_be_a_product(urls, page, reason):
    assert verdict(*urls, **page).reason == reason
