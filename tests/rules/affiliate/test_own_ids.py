import pytest

from brokenly.model.errors import InvalidInput
from brokenly.rules.affiliate.audit import IdUse
from brokenly.rules.affiliate.own_ids import checked_corrections

USES = [IdUse("amazon.com", "mine-20", 9, 4), IdUse("impact:Shop", "odd id,1", 2, 2)]


@pytest.mark.parametrize(
    ("changes", "corrections"),
    [
        ({" WWW.Amazon.com ": ["mine-20, pins-20", "'mine-20'", ""]}, {"amazon.com": ["mine-20", "pins-20"]}),
        ({"https://www.amazon.co.uk/": ["mine-21"]}, {"amazon.co.uk": ["mine-21"]}),
        ({"Awin": ["50505"]}, {"awin": ["50505"]}),
        ({"impact:shop": ["odd id,1"]}, {"impact:Shop": ["odd id,1"]}),
        ({"amazon.com": None}, {}),
    ],
)
def test_what_is_typed_is_read_as_meant(changes, corrections):
    assert checked_corrections({}, changes, USES) == corrections


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"amazon.con": ["mine-20"]}, "'amazon.con' is neither.*uses: amazon.com"),
        ({"amazon": ["mine-20"]}, "neither"),
        ({"amazon.con": None}, "neither"),
        ({"amazon.com": []}, "at least one"),
        ({"amazon.com": [" , "]}, "at least one"),
        ({"amazon.com": ["tag=mine-20"]}, "not an ID"),
        ({"awin": ["https://www.awin1.com/cread.php"]}, "not an ID"),
        ({"awin": ["1\0"]}, "not an ID"),
        ({"awin": [" ".join(map(str, range(1001)))]}, "at most"),
        ({"amazon.com": ["a-20"], "www.amazon.com": ["b-20"]}, "twice"),
    ],
)
def test_a_slip_is_refused(changes, cause):
    with pytest.raises(InvalidInput, match=cause):
        checked_corrections({}, changes, USES)


def test_a_stored_slip_blocks_nothing_and_can_be_removed():
    stored = {"amazon.con": ["mine-20"], "amazon.com": []}
    assert checked_corrections(stored, {"awin": ["1"]}, USES) == {"amazon.con": ["mine-20"], "awin": ["1"]}
    assert checked_corrections(stored, {"amazon.con": ["mine-20"]}, USES) == {"amazon.con": ["mine-20"]}
    assert checked_corrections(stored, {"amazon.con": None}, USES) == {}
