from datetime import UTC, datetime, timedelta

import pytest

from brokenly.net.http.answer import Answer


@pytest.mark.parametrize(
    "form", ["%a, %d %b %Y %H:%M:%S GMT", "%A, %d-%b-%y %H:%M:%S GMT", "%a %b %e %H:%M:%S %Y"]
)
def test_each_form_of_date_gives_the_wait(form):
    due = (datetime.now(UTC) + timedelta(hours=1)).strftime(form)
    assert Answer("https://shop.example/", headers={"retry-after": due}).retry_after == pytest.approx(
        3600, abs=60
    )
