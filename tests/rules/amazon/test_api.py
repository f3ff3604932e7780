import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.model.errors import InvalidInput
from brokenly.model.trace import Settled
from brokenly.rules.amazon.api import AmazonRefusal, Unsettled, cause_of, read_items, tags_to_try
from brokenly.rules.amazon.credentials import Credential, checked_credential
from tests.support.creators import offered

ASIN = "B0CAMP0001"


@pytest.mark.parametrize("container", ["itemsResult", "itemResults"])
@pytest.mark.parametrize(
    ("item", "finding"),
    [
        *(
            (offered(k), Settled.IN_STOCK)
            for k in ("IN_STOCK_SCARCE", "LEADTIME", "PREORDER", "AVAILABLE_DATE")
        ),
        (offered("OUT_OF_STOCK", "IN_STOCK"), Settled.IN_STOCK),
        (offered("IN_STOCK", featured=None), Settled.IN_STOCK),
        (offered("IN_STOCK", featured=False), Settled.NO_FEATURED_OFFER),
        (offered("OUT_OF_STOCK", "UNAVAILABLE"), Settled.OUT_OF_STOCK),
        (offered("OUT_OF_STOCK") | {"parentASIN": "B0PARENT00"}, Settled.OUT_OF_STOCK),
        (offered("OUT_OF_STOCK") | {"parentASIN": ASIN}, Unsettled.NO_STOCK_STATED),
        (offered("OUT_OF_STOCK", "UNKNOWN"), Unsettled.NO_STOCK_STATED),
        (offered(None), Unsettled.NO_STOCK_STATED),
        (offered(), Unsettled.NO_STOCK_STATED),
        ({"offersV2": None}, Unsettled.NO_STOCK_STATED),
        ({"offersV2": "none"}, Unsettled.JUNK),
    ],
)
def test_what_an_item_settles(container, item, finding):
    items = [{"asin": "B0OTHER000", **offered("IN_STOCK")}, {"asin": ASIN, **item}]
    findings = read_items(json.dumps({container: {"items": items}}).encode(), [ASIN, "B0OTHER000"])
    assert findings == {ASIN: finding, "B0OTHER000": Settled.IN_STOCK}


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from([ASIN, "ItemNotFound", ""]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["itemsResult", "items", "asin", "errors", "code", "reason"]), inner
        )
    ),
)


@given(st.binary() | JSON.map(lambda value: json.dumps(value).encode()))
def test_junk_settles_nothing(body):
    findings = read_items(body, [ASIN])
    assert findings is Unsettled.JUNK or isinstance(findings[ASIN], Unsettled)
    assert cause_of(403, AmazonRefusal.read(body)) is Unsettled.DENIED


@pytest.mark.parametrize(
    ("own", "tags"),
    [
        ({}, ["stranger-20", "mine-20"]),
        ({"amazon.com": ["spare-20", "mine-20"]}, ["mine-20", "spare-20"]),
        ({"amazon.com": []}, []),
        ({"amazon.ca": ["stranger-20"]}, ["mine-20"]),
    ],
)
def test_which_tags_are_tried(own, tags):
    seen = Counter({"{{tag}}": 20, "mine-21": 9, "stranger-20": 5, "mine-20": 2})
    assert tags_to_try("amazon.com", own, seen) == tags


def test_a_pasted_credential_is_tidied_and_never_printed():
    credential = checked_credential(' "client" ', "hush\r\n", "v3.2")
    assert credential == Credential("client", "hush", "3.2")
    assert repr(credential) == "Credential(version='3.2')"


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        (("", "hush", ""), "ID is missing"),
        (("client", "hush hush", ""), "one word"),
        (("client", "hush" * 200, ""), "one word"),
        (("AK" + "X" * 18, "hush", ""), "retired"),
        (("client", "secret", "hush"), "version must be"),
    ],
)
def test_a_bad_credential_is_refused_without_being_repeated(typed, words):
    with pytest.raises(InvalidInput, match=words) as refused:
        checked_credential(*typed)
    assert "hush" not in str(refused.value)
