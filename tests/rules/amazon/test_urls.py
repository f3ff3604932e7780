import pytest

from brokenly.model.links import AmazonProduct
from brokenly.rules.amazon.urls import amazon_product, amazon_store, amazon_tag, tag_fits_store, without_tag


@pytest.mark.parametrize(
    ("host", "store"),
    [
        ("WWW.Amazon.co.uk", "amazon.co.uk"),
        ("smile.amazon.de", "amazon.de"),
        ("amzn.com", "amazon.com"),
        ("amazon.jp", "amazon.co.jp"),
        ("aws.amazon.com", None),
        ("amazon.jobs", None),
        ("amazon.com@other.example", None),
    ],
)
def test_only_storefronts_are_stores(host, store):
    assert amazon_store(f"https://{host}/") == store


@pytest.mark.parametrize(
    "path",
    [
        "/dp/B0ABCDEF12",
        "/-/en/Ridge-Tent/dp/b0abcdef12/ref=sr_1?th=1",
        "/gp/product/B0ABCDEF12/",
        "/gp/aw/d/B0ABCDEF12",
        "/exec/obidos/ASIN/B0ABCDEF12/me-20",
        "/o/ASIN/B0ABCDEF12",
        "/B0ABCDEF12",
        "/gp/redirect.html?location=https%3A%2F%2Fwww.amazon.com%2Fdp%2FB0ABCDEF12&tag=me-20",
    ],
)
def test_every_form_of_a_product_address_gives_one_product(path):
    assert amazon_product(f"https://amazon.com{path}") == AmazonProduct("amazon.com", "B0ABCDEF12")


@pytest.mark.parametrize(
    "path", ["/s?k=/dp/B0ABCDEF12", "/dp/B0ABCDEF123", "/Jo/e/B0ABCDEF12", "/bestseller"]
)
def test_other_pages_are_not_products(path):
    assert amazon_product(f"https://amazon.com{path}") is None


@pytest.mark.parametrize(
    ("tagged", "tag", "plain"),
    [
        ("/s?k=a%20b+c&tag=me-20&linkCode=ll2#top", "me-20", "/s?k=a%20b+c#top"),
        ("/dp/B0ABCDEF12?ie=UTF8&amp;TAG=me-20", "me-20", "/dp/B0ABCDEF12?ie=UTF8"),
        ("/exec/obidos/ASIN/123456789X/me-22/ref=nosim/", "me-22", "/exec/obidos/ASIN/123456789X/ref=nosim/"),
        ("/dp/B0ABCDEF12?tag=", None, "/dp/B0ABCDEF12"),
        ("/dp/B0ABCDEF12?tag=googhydr-20", None, "/dp/B0ABCDEF12"),
    ],
)
def test_the_tag_is_read_and_removed(tagged, tag, plain):
    url = f"https://amazon.com{tagged}"
    assert (amazon_tag(url), without_tag(url)) == (tag, f"https://amazon.com{plain}")


@pytest.mark.parametrize(
    ("tag", "store", "fits"),
    [
        ("me-20", "amazon.ca", True),
        ("me-20", "amazon.de", False),
        ("me-22", "amazon.co.jp", True),
        ("me", "amazon.com", None),
        ("me-21", "amazon.co.za", None),
    ],
)
def test_a_tags_suffix_names_its_region(tag, store, fits):
    assert tag_fits_store(tag, store) is fits
