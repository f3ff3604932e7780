import pytest

from brokenly.model.errors import InvalidInput
from brokenly.model.links import Route
from brokenly.rules.affiliate.classifier import Classifier, marks_of
from brokenly.rules.affiliate.patterns import check_pattern


@pytest.mark.parametrize(
    ("typed", "normal"),
    [
        (" Partner.Shop.com/ ", "partner.shop.com"),
        ("https://www.shop.com/aff/", "shop.com/aff/"),
        ("*.shop.com/*", "shop.com"),
        ("*/deal/", "/deal/"),
        ("shop.com/?REF", "shop.com?ref="),
        ("?ref=*", "?ref="),
        ("bücher.de/größe", "xn--bcher-kva.de/gr%C3%B6%C3%9Fe"),
    ],
)
def test_a_pattern_is_normalised_once_and_for_all(typed, normal):
    assert check_pattern(typed) == check_pattern(normal) == normal


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "is empty"),
        ("*", "every link"),
        ("/", "every link"),
        ("a.com b.com", "space"),
        ("deal", "neither a domain"),
        ("ftp://shop.com", "neither a domain"),
        ("shop.com?=1", "no proper name"),
        ("/" + "a" * 600, "longer than"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(typed, cause):
    with pytest.raises(InvalidInput, match=cause):
        check_pattern(typed)


@pytest.mark.parametrize(
    ("pattern", "hit", "miss"),
    [
        ("partner.shop.com", "eu.partner.shop.com/x", "mypartner.shop.com/x"),
        ("https://www.shop.com/aff/", "shop.com/aff/1", "shop.com/affiliates"),
        ("/deal/", "any.example/deal/tent", "any.example/deal/"),
        ("/deal", "any.example/Deal/tent", "any.example/dealers"),
        ("shop.*/p/*/buy*now", "shop.co.uk/p/1/buy-now", "shop.co.uk/p/1/?buy-now"),
        ("shop.com?ref=", "www.shop.com/a?x=1&ref=me", "other.com/a?ref=me"),
        ("?ref=me*", "shop.com/?ref=me2", "shop.com/?ref=you"),
        ("bücher.de/größe", "bücher.de/größe/1", "bücher.de/gross"),
        ("bit.ly/my-*", "bit.ly/my-tent", "other.com/my-tent"),
    ],
)
def test_a_pattern_matches_what_it_says_and_no_more(pattern, hit, miss):
    classify = Classifier([pattern]).classify
    assert classify(f"https://{hit}").network == "custom"
    assert classify(f"https://{miss}") is None


def test_a_parameter_pattern_is_checked_without_its_mark():
    link = Classifier(["shop.com?ref="]).classify("https://shop.com/a?ref=me&x=1")
    assert (link.route, link.destination) == (Route.PARAMETER, "https://shop.com/a?x=1")
    assert marks_of(link) == (("ref", "me"),)


def test_a_known_network_is_still_read_under_a_users_pattern():
    link = Classifier(["go.shop.com"]).classify("https://go.shop.com/c/111/222/333?u=https://shop.com/a")
    assert (link.network, link.destination) == ("impact", "https://shop.com/a")
