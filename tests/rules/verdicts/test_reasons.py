import re
from pathlib import Path

import pytest

from brokenly.model.trace import Failure
from brokenly.model.verdict import AuditWarning, Status
from brokenly.rules.verdicts.reasons import REASONS, advice_for, verdict_for

MANUAL = (Path(__file__).parents[3] / "docs" / "verdicts.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("code", [*REASONS, *Failure])
def test_every_reason_makes_a_whole_sentence_even_with_no_hops(code):
    verdict = verdict_for(code)
    assert type(verdict.reason) is str
    assert re.fullmatch(r"[^{}]+\.", verdict.message)


def test_each_failure_of_a_page_has_its_own_advice():
    assert len({advice_for(failure) for failure in Failure}) == len(Failure)


def test_the_manual_lists_every_reason_with_its_status():
    listed = dict(re.findall(r"^\| `(\w+)` \| `(\w+)` \|", MANUAL, re.MULTILINE))
    assert listed == {code: reason.status for code, reason in REASONS.items()}


@pytest.mark.parametrize("code", [*Status, *AuditWarning])
def test_the_manual_lists_every_status_and_warning(code):
    assert f"\n| `{code}` |" in MANUAL
