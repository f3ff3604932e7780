from types import SimpleNamespace

import pytest

from brokenly.model.links import LinkKind
from brokenly.model.trace import Failure, Hop, Trace
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.affiliate.link_kind import kind_of_unrecognised, ordinary_for
from brokenly.rules.verdicts.judge import judge

SHORT = "https://try.brand.example/abc123xyz"


@pytest.mark.parametrize(
    ("query", "kind"),
    [
        ("irclickid=a1", LinkKind.AFFILIATE),
        ("ps_xid=a1", LinkKind.AFFILIATE),
        ("_ef_transaction_id=a1", LinkKind.AFFILIATE),
        ("clickid=a1", LinkKind.OTHER),
        ("siteid=1", LinkKind.OTHER),
    ],
)
def test_only_a_networks_own_click_id_proves_an_unknown_short_link(query, kind):
    trace = Trace((Hop(SHORT, status=302), Hop(f"https://www.brand.example/tent?{query}", status=200)))
    link = SimpleNamespace(url=SHORT, kind=LinkKind.CANDIDATE, sponsored=False, proven=False)
    assert kind_of_unrecognised(link, trace, judge(trace, Classifier()), Classifier()) is kind


@pytest.mark.parametrize(
    ("failure", "days"), [(Failure.REFUSED, 0), (Failure.TIMEOUT, 0), (Failure.BAD_URL, 7)]
)
def test_a_transient_failure_settles_nothing(failure, days):
    assert ordinary_for(Trace((Hop(SHORT),), failure=failure), is_own=False).days == days
