import pytest

from brokenly.model.findings import DueLink
from brokenly.model.links import Anchor, LinkKind, Section
from brokenly.rules.affiliate.outside import is_paid_for, looks_like_a_redirector, network_by_click_id
from brokenly.rules.affiliate.redirectors import Guess, worth_resolving


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("rei.gear.example/prdlink/aB3dE5gH7j", True),
        ("brand.example/x7KpQ2", True),
        ("brand.example/QmZxTr", True),
        ("go.brand.example/k3x9p2", True),
        ("shop.example/products/k3x9p2", False),
        ("shop.example/products/WH1000XM5", False),
        ("shop.example/iPhone15Pro", False),
        ("wiki.example/wiki/McDonald", False),
        ("news.example/2024/ridge-tent-review", False),
        ("news.example/story/1234567", False),
        ("imgur.com/a/aB3dE5g", False),
        ("www.instagram.com/p/aB3dE5gH7j/", False),
        ("www.nps.gov/aB3dE5g", False),
    ],
)
def test_an_opaque_code_is_told_from_words_and_models(address, expected):
    assert looks_like_a_redirector(f"https://{address}") is expected


@pytest.mark.parametrize(
    ("address", "section", "expected"),
    [
        ("shop.example/", Section.BODY, True),
        ("shop.example/tent", Section.FOOTER, True),
        ("studio.example/", Section.FOOTER, False),
        ("www.pinterest.co.uk/jo/", Section.BODY, False),
        ("unsplash.com/@jo", Section.BODY, False),
    ],
)
def test_profiles_and_credits_are_not_paid_for(address, section, expected):
    assert is_paid_for(Anchor(f"https://{address}", rel="sponsored", section=section)) is expected


@pytest.mark.parametrize(
    ("query", "network"),
    [("a=1&ranMID=5", "rakuten"), ("awc=1_2_c", "awin"), ("clickid=5", None), ("", None)],
)
def test_only_a_telling_click_parameter_names_a_network(query, network):
    assert network_by_click_id(f"https://shop.example/?{query}") == network


def test_a_host_that_never_paid_gets_new_tries_once_its_misses_are_old():
    def chosen(misses_are_old):
        kinds = [LinkKind.OTHER] * 3 + [LinkKind.CANDIDATE] * 5
        links = [DueLink(n, f"https://a.example/{n}", kind) for n, kind in enumerate(kinds)]
        return [one.id for one in worth_resolving(Guess(k, misses_are_old or k.id > 2) for k in links)]

    assert (chosen(False), chosen(True)) == ([], [3, 4, 5])
