import pytest

from brokenly.rules.affiliate.target import is_relabelled, target_key
from tests.support.markup import awin

TENT, CLOAK = "https://shop.example/tent", "https://blog.example/go/tent"
AMAZON, OPAQUE = "https://www.amazon.com/dp/B0CAMP0001", "https://www.awin1.com/pclick.php?p=55&m=7&a=1"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (awin(TENT), awin(TENT, publisher=2) + "&clickref=x9"),
        (awin(TENT), awin(TENT + "?utm_content=x9&subid=4")),
        (AMAZON, "https://amazon.com/Tent/dp/B0CAMP0001/ref=as_li?tag=new-20&ascsubtag=x9"),
        (OPAQUE, OPAQUE.replace("a=1", "a=2") + "&clickref=x9"),
        ("https://www.anrdoezrs.net/click-111-222?sid=a", "https://www.anrdoezrs.net/click-333-222?sid=b"),
        ("https://gear.sjv.io/aB3dE", "https://gear.sjv.io/aB3dE?subId1=x9"),
        ("https://amzn.to/3abc", "https://amzn.to/3abc?ascsubtag=x9"),
        (CLOAK, CLOAK + "?sid=x9&utm_source=rss"),
        ("https://blog.example/tent?subid=1", "https://blog.example/tent?subid=2"),
    ],
)
def test_spellings_of_one_target(one, other):
    assert target_key(one) == target_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (awin(TENT), awin(TENT, merchant=8)),
        (awin(TENT), TENT),
        (awin(TENT + "?variant=1"), awin(TENT + "?variant=2")),
        (awin(TENT + "?sid=1"), awin(TENT + "?sid=2")),
        (awin(AMAZON), AMAZON),
        (AMAZON, AMAZON.replace(".com", ".de")),
        (OPAQUE, OPAQUE.replace("p=55", "p=56")),
        (awin("https://amzn.to/3abc"), awin("https://amzn.to/3abd")),
        (CLOAK + "?asin=B0CAMP0001", CLOAK + "?asin=B0CAMP0002"),
        ("https://blog.example/go.php?tid=1", "https://blog.example/go.php?tid=2"),
    ],
)
def test_different_targets(one, other):
    assert target_key(one) != target_key(other)


def test_a_shortener_goes_by_its_code_alone():
    assert target_key("https://bit.ly/3abc?z=1") == target_key("https://bit.ly/3abc?z=2")
    assert target_key("https://bit.ly/3abc") != target_key("https://bit.ly/3abd")


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        (CLOAK + "?v={}", True),
        (awin(TENT + "?sid=") + "{}", True),
        ("https://blog.example/go.php?id=5&v={}", True),
        ("https://blog.example/go.php?v={}", False),
        (CLOAK + "?asin={}", False),
        (CLOAK + "?to=shop.example/{}", False),
        (CLOAK + "{}?v=1", False),
        (awin(TENT + "?variant=") + "{}", False),
        (awin("https://shop.example/product?code=") + "{}", False),
        (OPAQUE + "&zz={}", False),
    ],
)
def test_whether_only_an_unknown_label_has_changed(spelling, expected):
    assert is_relabelled(spelling.format(1), spelling.format(2)) is expected
