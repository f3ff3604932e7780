from urllib.parse import quote

import pytest

from brokenly.model.trace import Hop, Trace, Via
from brokenly.model.verdict import AuditWarning
from brokenly.rules.affiliate.audit import (
    WARNING_TEXT,
    IdUse,
    id_scope,
    id_warnings,
    learn_own_ids,
    trace_warnings,
    warning_advice,
)
from brokenly.rules.affiliate.classifier import Classifier

CLASSIFIER = Classifier(())
TENT = "https://www.shop.com/products/tent"
MARKED = TENT + "?rfsn=123.abc"
ITEM = "https://www.amazon.com/dp/B000000001"
LANDED = Hop(TENT + "-2", Via.REDIRECT, 200)


def awin(destination):
    return (
        f"https://www.awin1.com/cread.php?awinmid=1&awinaffid=2&clickref=a&ued={quote(destination, safe='')}"
    )


def moved(url, **more):
    return Hop(url, status=302, **more)


@pytest.mark.parametrize(
    ("hops", "warnings"),
    [
        ([moved(MARKED), LANDED], {"tag_dropped"}),
        ([moved(MARKED, set_cookie=True), LANDED], set()),
        ([moved(MARKED), Hop(TENT + "-2?rfsn=123.abc", status=200)], set()),
        ([moved(MARKED), Hop(TENT, status=404)], set()),
        ([moved(awin(MARKED)), LANDED], {"tag_dropped"}),
        ([moved(awin(TENT)), LANDED], set()),
        ([moved(awin(TENT), set_cookie=True), moved(TENT + "?awc=1_2"), LANDED], {"tag_dropped"}),
        ([moved(awin(TENT)), moved(TENT + "?awc=1_2", set_cookie=True), LANDED], set()),
        ([moved("https://bit.ly/a"), Hop(MARKED, requested=False), Hop(TENT, Via.EMBEDDED, 200)], set()),
        ([moved(ITEM + "?tag=blog-20"), Hop(ITEM, Via.REDIRECT, 200)], set()),
        ([moved(TENT)] * 6 + [LANDED], set()),
        ([moved(TENT)] * 7 + [LANDED], {"long_chain"}),
        ([moved(TENT, milliseconds=6000), LANDED], {"long_chain"}),
        ([Hop(TENT, status=200, milliseconds=6000)], set()),
    ],
)
def test_chains_that_lose_the_commission_or_the_reader_are_flagged(hops, warnings):
    assert trace_warnings(Trace(tuple(hops)), CLASSIFIER) == warnings


@pytest.mark.parametrize(
    ("url", "scope"),
    [
        (ITEM + "?tag=blog-20", "amazon.com"),
        (awin(TENT), "awin"),
        (MARKED, "refersion:shop.com"),
        ("https://bit.ly/a", None),
    ],
)
def test_ids_are_compared_only_where_a_publisher_has_one(url, scope):
    assert id_scope(CLASSIFIER.classify(url)) == scope


@pytest.mark.parametrize(
    ("uses", "strays"),
    [
        ({"ridgenotes-20": (3, 2), "stranger-20": (1, 1)}, {"stranger-20"}),
        ({"ridgenotes-20": (90, 30), "guest-20": (12, 1)}, {"guest-20"}),
        ({"ridgenotes-20": (90, 30), "theme-20": (1, 400)}, {"theme-20"}),
        ({"ridgenotes-20": (90, 30), "ridgeblazer-20": (1, 1)}, {"ridgeblazer-20"}),
        ({"ridgenotes-20": (90, 30), "ridgenotes-pin-20": (1, 1), "RidgeNotes0c-20": (1, 1)}, set()),
        ({"ridgenotes-20": (900, 300), "oldname-20": (20, 9), "stranger-20": (2, 2)}, {"stranger-20"}),
        ({"anna-20": (2, 2), "bert-20": (1, 1)}, set()),
        ({"anna-20": (3, 3), "bert-20": (1, 1), "carl-20": (1, 1), "dora-20": (1, 1)}, set()),
        ({"guest-20": (30, 1), "ridgenotes-20": (2, 2)}, set()),
        ({"ridgenotes-21": (90, 30), "ridgenotes-20": (1, 1)}, {"ridgenotes-21"}),
    ],
)
def test_only_strays_among_a_clear_majority_are_accused(uses, strays):
    own = learn_own_ids([IdUse("amazon.com", tag, *counts) for tag, counts in uses.items()], {})
    assert {tag for tag in uses if id_warnings("amazon", "amazon.com", tag, own)} == strays


def test_numbers_that_start_alike_are_different_publishers():
    uses = [IdUse("awin", "123456789", 9, 4), IdUse("awin", "123456780", 1, 1)]
    assert learn_own_ids(uses, {}) == {"awin": {"123456789"}}


def test_a_tag_belongs_to_the_store_that_uses_it_most():
    uses = [IdUse("amazon.com", "blog-20", 50, 9), IdUse("amazon.ca", "blog-20", 4, 4)]
    assert learn_own_ids(uses, {}) == {"amazon.com": {"blog-20"}}


def test_the_owners_correction_replaces_what_was_learnt():
    uses = [IdUse("amazon.com", "seller-20", 50, 9), IdUse("awin", "2", 1, 1)]
    assert learn_own_ids(uses, {"amazon.com": [" Blog-20"]}) == {"amazon.com": {"blog-20"}, "awin": {"2"}}


@pytest.mark.parametrize(
    ("network", "scope", "publisher", "warnings"),
    [
        ("amazon", "amazon.com", "blog-20", set()),
        ("amazon", "amazon.com", None, {"missing_tag"}),
        ("amazon", "amazon.de", None, set()),
        ("amazon", "amazon.com", "other-20", {"foreign_tag"}),
        ("amazon", "amazon.com", "other-21", {"wrong_store_tag"}),
        ("amazon", "amazon.ca", "blog-20", {"wrong_store_tag"}),
        ("awin", "awin", "3", {"foreign_tag"}),
        ("awin", "awin", None, set()),
        ("shareasale", "shareasale", "7", {"retired_network"}),
        (None, None, None, set()),
    ],
)
def test_an_id_is_held_against_the_sites_own(network, scope, publisher, warnings):
    own = {"amazon.com": frozenset({"blog-20"}), "awin": frozenset({"2"})}
    assert id_warnings(network, scope, publisher, own) == warnings


def test_every_warning_has_a_text():
    assert set(WARNING_TEXT) == set(AuditWarning)


def test_advice_on_a_retired_network_says_where_it_went():
    advice = warning_advice("retired_network", "shareasale", None, "envato", "shareasale")
    assert advice.count("ShareASale has closed and moved into Awin") == 1
    assert advice.endswith("Make a new one in Impact.")


@pytest.mark.parametrize(
    ("warning", "network"),
    [("retired_network", None), ("retired_network", "custom"), ("foreign_tag", "shareasale")],
)
def test_other_advice_is_the_warnings_own(warning, network):
    assert warning_advice(warning, network) == WARNING_TEXT[warning].advice


def test_an_empty_list_of_own_ids_means_learn():
    uses = [IdUse("amazon.com", "ridge-20", links=5, posts=5)]
    assert learn_own_ids(uses, {"amazon.com": []}) == {"amazon.com": {"ridge-20"}}
