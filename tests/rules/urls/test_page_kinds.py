import pytest

from brokenly.model.trace import Hop, Trace
from brokenly.rules.urls.page_kinds import arrived, is_homepage, is_search, landing_key, same_page

SHOP = "https://www.shop.example"


@pytest.mark.parametrize(
    ("kind", "paths"),
    [
        ("home", "/ /?utm_source=a&awc=1 /?x=1 /en-GB/ /us/en /de_DE/home.html /index.php /?s="),
        ("home", "/index.php?route=common/home /;jsessionid=AB12"),
        ("search", "/search /?s=tent /en/search/tent /catalogsearch/result/?q=a /s?searchTerm=a /suche.html"),
        ("search", "/sch/i.html?_nkw=a /shop?q=a /index.php?route=product/search /products/search?q=a"),
        ("home", "/index.en-gb.html /kw/en/ /en-row"),
        ("search", "/searchresults.en-gb.html /pages/search-results-page?q=a /s/tent?searchTerm=a /w?q=a"),
        ("other", "/?p=123 /index.php?id=5 /tv /tents /en/tents /search-and-rescue /products/tent?q=a"),
        ("other", "/products/search /s/tent/123 /home/kitchen"),
    ],
)
def test_homepages_and_searches_are_known_by_shape(kind, paths):
    for path in paths.split():
        assert (is_homepage(SHOP + path), is_search(SHOP + path)) == (kind == "home", kind == "search"), path


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        (SHOP + "/tent/", "http://shop.example/tent#reviews", True),
        (SHOP + "/größe", SHOP + ":443/gr%c3%b6%c3%9fe", True),
        (SHOP + "/p?a=1&b=2", SHOP + "/p?b=2&utm_medium=x&a=1&awc=9&irclickid=3", True),
        ("https://amazon.de/Zelt/dp/B000000001/ref=x?th=1", "https://www.amazon.de/dp/B000000001", True),
        ("https://www.amazon.fr/dp/B000000001", "https://www.amazon.de/dp/B000000001", False),
        (SHOP + "/p?variant=1", SHOP + "/p?variant=2", False),
        (SHOP + "/tent", SHOP + ":8080/tent", False),
    ],
)
def test_spelling_and_tracking_do_not_make_another_page(a, b, same):
    assert same_page(a, b) is same


@pytest.mark.parametrize(
    ("hop", "expected"),
    [
        (Hop(SHOP + "/item?id=5&never_seen=1", status=404), True),
        (Hop(SHOP + "/item?id=6", status=200), False),
        (Hop(SHOP + "/", status=200), False),
        (Hop(SHOP + "/item?id=5", requested=False), False),
    ],
)
def test_a_chain_arrives_when_it_requests_the_destination(hop, expected):
    trace = Trace((Hop("https://tracker.example/c", status=302), hop))
    assert arrived(trace, SHOP + "/item?id=5") is expected


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("/tent?awc=1&nonce=a", "/tent/?awc=2&nonce=b", True),
        ("/tent;jsessionid=A1", "/tent;jsessionid=B2", True),
        ("/tent", "/tarp", False),
        ("/?p=1", "/?p=2", False),
        ("/search?q=tent", "/search?q=tarp", False),
    ],
)
def test_a_landing_key_changes_only_with_the_page(a, b, same):
    assert (landing_key(SHOP + a) == landing_key(SHOP + b)) is same
