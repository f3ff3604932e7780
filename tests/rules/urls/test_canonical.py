import pytest

from brokenly.rules.urls.canonical import without_tracking

SHOP = "https://shop.example"


@pytest.mark.parametrize(
    ("url", "canonical"),
    [
        ("HTTPS://Shop.Example:443", SHOP + "/"),
        (SHOP + "/Tent?UTM_Source=a&awc=1&irclickid=2&pk_campaign=b#reviews", SHOP + "/Tent"),
        (SHOP + "/p?size=M&amp;gclid=1&&colour=red", SHOP + "/p?colour=red&size=M"),
        (SHOP + "/p?b=2&a=9&a=1&flag", SHOP + "/p?a=9&a=1&b=2&flag"),
        (SHOP + "/größe?q=a%2fb", SHOP + "/gr%C3%B6%C3%9Fe?q=a%2Fb"),
        (SHOP + "/p;jsessionid=A1?PHPSESSID=2", SHOP + "/p"),
        (SHOP + "/?fbclid=1#/tent?size=2", SHOP + "/#/tent?size=2"),
        (SHOP + "/#!tent", SHOP + "/#!tent"),
        ("https://[broken/p?gclid=1", "https://[broken/p"),
    ],
)
def test_an_address_has_one_spelling(url, canonical):
    assert without_tracking(url) == without_tracking(canonical) == canonical


@pytest.mark.parametrize(
    "name",
    [
        "variant",
        "sid",
        "ref",
        "source",
        "pk_id",
        "pk_product",
        "mc_model",
        "_gallery",
        "scid",
        "siteid",
        "publisherid",
        "hop",
        "aff_url",
    ],
)
def test_what_may_name_a_product_stays(name):
    assert without_tracking(f"{SHOP}/p?utm_medium=x&{name}=7") == f"{SHOP}/p?{name}=7"


@pytest.mark.parametrize("query", ["utm_source=a;sku=7", "utm_source=a?variant=7"])
def test_a_product_joined_to_a_tracking_parameter_stays(query):
    assert without_tracking(f"{SHOP}/p?{query}") == f"{SHOP}/p?{query}"
