# ruff: noqa: E501
import pytest

from brokenly.model.errors import InvalidInput
from brokenly.model.verdict import AuditWarning
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.edits.relink import check_example, moved, replacement, retagged
from brokenly.rules.edits.tidy import tidied
from brokenly.rules.edits.values import LinkEdit

TABLE = Classifier(["partner.com?who="])
OWN = {"amazon.com": ["ridge-20", "ridge-pin-20"], "amazon.de": ["grat-21"]}
PAGE = "https://www.shop.com/new?size=2&c=red"
ESCAPED = "https%3A%2F%2Fwww.shop.com%2Fnew%3Fsize%3D2%26c%3Dred"
OLD = "https%3A%2F%2Fshop.com%2Fold"
AWIN = "https://www.awin1.com/cread.php?awinmid=1&awinaffid=22&clickref=top&ued="
A, B = "https://www.amazon.com/dp/B000000001", "https://www.amazon.com/dp/B000000002"


@pytest.mark.parametrize(
    ("old", "typed", "new"),
    [
        (AWIN + OLD, PAGE, AWIN + ESCAPED),
        (AWIN + "https://shop.com/old?size=9&colour=blue", f" <{PAGE[8:]}>\n", AWIN + ESCAPED),
        (f"https://shop.sjv.io/c/1/2/3?u={OLD}&subId1=a", PAGE, f"https://shop.sjv.io/c/1/2/3?u={ESCAPED}&subId1=a"),
        ("https://www.anrdoezrs.net/links/1/type/dlg/sid/a/https://shop.com/old?x=1", PAGE, f"https://www.anrdoezrs.net/links/1/type/dlg/sid/a/{PAGE}"),
        (f"https://prf.hn/click/camref:1/pubref:a/destination:{OLD}", PAGE, f"https://prf.hn/click/camref:1/pubref:a/destination:{ESCAPED}"),
        ("https://shop.com/old?v=1&rfsn=12.ab&subid=a", PAGE, f"{PAGE}&rfsn=12.ab&subid=a"),
        ("https://www.booking.com/hotel/gb/a.html?aid=123456", "https://www.booking.com/hotel/gb/b.html?aid=304142&label=gen173nr-1", "https://www.booking.com/hotel/gb/b.html?aid=123456"),
        ("https://shop.com/old/ref/12/", "https://shop.com/new/#a", "https://shop.com/new/ref/12/#a"),
        ("https://partner.com/old?v=1&who=me", "https://partner.com/new", "https://partner.com/new?who=me"),
        ("https://bookshop.org/a/12/9780000000001", "https://bookshop.org/p/b?ean=9780000000002", "https://bookshop.org/a/12/9780000000002"),
        (f"{A}?tag=ridge-pin-20&linkId=9&ascsubtag=top", f"{B}?th=1", f"{B}?th=1&tag=ridge-pin-20&ascsubtag=top"),
        (f"{A}?tag=stranger-20", B, f"{B}?tag=ridge-20"),
        (f"{A}?tag=ridge-20", "amazon.de/dp/B000000002", "https://amazon.de/dp/B000000002?tag=grat-21"),
        (f"https://shop.sjv.io/c/1/2/3?prodsku=9&u={OLD}", PAGE, f"https://shop.sjv.io/c/1/2/3?u={ESCAPED}"),
        ("https://shareasale.com/r.cfm?u=1&m=2&urllink=shop%2Ecom%2Fold", PAGE, f"https://shareasale.com/r.cfm?u=1&m=2&urllink={ESCAPED}"),
        (f"https://go.skimresources.com/?id=1X2&url={A}", B, "https://go.skimresources.com/?id=1X2&url=https%3A%2F%2Fwww.amazon.com%2Fdp%2FB000000002"),
        (AWIN + OLD, B, f"{B}?tag=ridge-20"),
        (AWIN + OLD, f"{B}?a=1&amp;tag=ridge-20", f"{B}?a=1&tag=ridge-20"),
        (AWIN + OLD, "https://amzn.to/abc", "https://amzn.to/abc"),
        ("https://docs.example.com/old", PAGE, PAGE),
    ],
)  # fmt: skip
def test_a_replacement_keeps_earning(old, typed, new):
    link = replacement(old, typed, OWN, TABLE)
    assert (link.url, link.earns) == (new, True)


@pytest.mark.parametrize(
    ("old", "typed", "cause"),
    [
        (AWIN + OLD, "https://other.com/a", "for shop.com, not other.com"),
        ("https://shop.com/old?rfsn=12.ab", "https://other.com/a", "not other.com"),
        (f"{A}?tag=ridge-20", "https://www.amazon.ca/dp/B000000002", "no tag for amazon.ca"),
        (f"{A}?tag=ridge-20", PAGE, "not shop.com"),
        ("https://www.awin1.com/cread.php?awinmid=1&awinaffid=22", PAGE, "hides"),
        ("https://bit.ly/abc", PAGE, "hides"),
        (AWIN + OLD, f"{B}?tag=stranger-20", "stranger-20"),
    ],
)
def test_an_address_that_cannot_be_wrapped_stays_plain_and_says_so(old, typed, cause):
    link = replacement(old, typed, OWN, TABLE)
    assert (link.url, link.earns) == (typed, False)
    assert cause in link.note


def test_a_link_that_names_no_page_is_wrapped_once_its_shop_is_known():
    old, lands = "https://www.awin1.com/cread.php?awinmid=1&awinaffid=22", "https://shop.com/"
    assert replacement(old, PAGE, OWN, TABLE, lands).url == f"{old}&ued={ESCAPED}"
    assert not replacement("https://www.awin1.com/pclick.php?p=1&a=22&m=1", PAGE, OWN, TABLE, lands).earns


@pytest.mark.parametrize(
    "typed",
    ["", "javascript:alert(1)", "tent", "https://a.com/ https://b.com/", "https://me:pw@a.com/", PAGE],
)
def test_what_is_no_new_address_is_refused(typed):
    with pytest.raises(InvalidInput):
        replacement(PAGE, typed, OWN, TABLE)


@pytest.mark.parametrize(
    ("url", "old", "new", "expected"),
    [
        (f"{A}?ascsubtag=a-20&tag=A-20", "a-20", "b-20", f"{A}?ascsubtag=a-20&tag=b-20"),
        (f"{A}?tag=aa-20", "a-20", "b-20", None),
        (AWIN.replace("=1&", "=22&") + OLD, "22", "7", AWIN.replace("22", "7").replace("=1&", "=22&") + OLD),
        (AWIN + "https%3A%2F%2Famazon.com%2F%3Ftag%3Da-20", "a-20", "b-20", AWIN + "https%3A%2F%2Famazon.com%2F%3Ftag%3Db-20"),
        ("https://click.linksynergy.com/deeplink?id=a%2Fb&mid=1", "a/b", "c*d", "https://click.linksynergy.com/deeplink?id=c*d&mid=1"),
    ],
)  # fmt: skip
def test_retagging_changes_only_the_id(url, old, new, expected):
    assert retagged(url, old, new, TABLE) == expected


@pytest.mark.parametrize(
    ("url", "old", "new"), [(f"{A}?tag=a-20", "a-20", "b-21"), ("https://shop.sjv.io/c/1/2/3", "1", "b-20")]
)
def test_an_id_that_would_not_pay_is_refused(url, old, new):
    with pytest.raises(InvalidInput, match=new):
        retagged(url, old, new, TABLE)


@pytest.mark.parametrize(
    ("like", "labelled", "unlabelled"),
    [
        (f"https://shop.sjv.io/c/1/2/3?subId1=x&u={OLD}", f"https://shop.sjv.io/c/1/2/3?subid1=top&u={ESCAPED}", f"https://shop.sjv.io/c/1/2/3?u={ESCAPED}"),
        ("https://shop.sjv.io/c/1/2/3", f"https://shop.sjv.io/c/1/2/3?subid1=top&u={ESCAPED}", f"https://shop.sjv.io/c/1/2/3?u={ESCAPED}"),
        (f"https://prf.hn/click/camref:1/pubref:x/destination:{OLD}", f"https://prf.hn/click/camref:1/pubref:top/destination:{ESCAPED}", f"https://prf.hn/click/camref:1/destination:{ESCAPED}"),
        ("https://shop.com/x?rfsn=12.ab", f"{PAGE}&rfsn=12.ab&subid=top", f"{PAGE}&rfsn=12.ab"),
    ],
)  # fmt: skip
def test_moving_keeps_the_page_and_its_own_sub_id(like, labelled, unlabelled):
    like = check_example(like, "www.shop.com", TABLE)
    assert moved(AWIN + ESCAPED, like, TABLE) == labelled
    assert moved(AWIN.replace("clickref=top&", "") + ESCAPED, like, TABLE) == unlabelled


@pytest.mark.parametrize(
    ("like", "cause"),
    [
        (PAGE, "not an affiliate link"),
        ("https://tidd.ly/abc", "short link"),
        (AWIN + "https://other.com/", "other.com"),
        ("https://www.awin1.com/pclick.php?p=1&a=22&m=1", "deep link"),
    ],
)
def test_an_example_that_teaches_nothing_is_refused(like, cause):
    with pytest.raises(InvalidInput, match=cause):
        check_example(like, "shop.com", TABLE)


@pytest.mark.parametrize(
    ("url", "warnings", "edit"),
    [
        (A, [AuditWarning.MISSING_TAG], {"new_url": f"{A}?tag=ridge-20", "sponsor": True}),
        (f"{A}?th=1&amp;tag=ridge-pin-20", [AuditWarning.MISSING_TAG], {"new_url": f"{A}?th=1&tag=ridge-pin-20"}),
        ("https://www.amazon.fr/dp/B000000001", [AuditWarning.MISSING_TAG], None),
        ("www.shop.com/a", [], {"new_url": "https://www.shop.com/a"}),
        (AWIN + OLD, [AuditWarning.MISSING_SPONSORED], {"sponsor": True}),
        (f"{A}?tag=stranger-20", [AuditWarning.FOREIGN_TAG], None),
    ],
)  # fmt: skip
def test_tidying(url, warnings, edit):
    assert tidied(url, warnings, OWN) == (edit and LinkEdit(url, **edit))
