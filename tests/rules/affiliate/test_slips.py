import pytest

from brokenly.rules.affiliate.audit import IdUse, id_warnings, learn_own_ids, slip_of
from brokenly.rules.affiliate.slips import hides_its_id, is_slip


@pytest.mark.parametrize(
    ("typed", "meant", "expected"),
    [
        *((typed, "ridgenotes-20", True) for typed in ("ridgenote-20", "rigdenotes-20", "ridgennotes-20")),
        *((typed, "ridgenotes-20", True) for typed in ("ridgenotes20", "ridgenotes-2", "ridgenotes-20/")),
        ("ridgen0tes-20", "ridgenotes-20", True),
        ("ridgenote0a-20", "ridgenotes0a-20", True),
        ("505051", "50505", True),
        ("ridgenotes-20", "ridgenotes-20", False),
        ("ridgenotes2-20", "ridgenotes-20", False),
        ("ridgenotes-20", "ridgenotes2-20", False),
        ("ridgenotes02-20", "ridgenotes01-20", False),
        ("ridgenotes0b-20", "ridgenotes0a-20", False),
        ("ridgenotes-b-20", "ridgenotes-a-20", False),
        ("ridgenotes-pin-20", "ridgenotes-20", False),
        ("78", "77", False),
    ],
)
def test_a_slip_is_one_character_that_numbers_nothing(typed, meant, expected):
    assert is_slip(typed, meant) is expected


@pytest.mark.parametrize(
    ("tag", "links", "warnings", "meant"),
    [
        ("ridgenote-20", 1, {"foreign_tag"}, "ridgenotes-20"),
        ("ridgenotes20", 1, {"foreign_tag"}, "ridgenotes-20"),
        ("ridgenote-20", 15, set(), None),
        ("stranger-20", 1, {"foreign_tag"}, None),
        ("janesbooks", 1, set(), None),
        ("yourtaghere", 1, {"foreign_tag"}, None),
    ],
)
def test_only_a_rare_id_is_a_slip_and_an_old_one_is_not_foreign(tag, links, warnings, meant):
    uses = [IdUse("amazon.com", "ridgenotes-20", 30, 20), IdUse("amazon.com", tag, links, links)]
    own = learn_own_ids(uses, {})
    assert id_warnings("amazon", "amazon.com", tag, own) == warnings
    assert slip_of("amazon.com", tag, own) == meant


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://www.amazon.com/dp/B0CAMP0001?th=1&amp;tag=a-20", True),
        ("https://shop.example/tent?size=2&amp;amp;rfsn=12.ab", True),
        ("https://www.amazon.com/dp/B0CAMP0001?tag=a-20&amp;th=1", False),
        ("https://www.amazon.com/dp/B0CAMP0001?th=1&tag=a-20", False),
        ("https://www.amazon.com/exec/obidos/ASIN/B0CAMP0001/a-20?v=1&amp;n=2", False),
    ],
)
def test_doubled_escaping_matters_only_before_the_id(url, expected):
    assert hides_its_id(url) is expected
