import pytest

from brokenly.net.http.pacing import Pace
from brokenly.net.services import amazon
from brokenly.pipeline.concurrency import request_batcher


@pytest.fixture
def api(connected, monkeypatch):
    """Connected, and with no wait between calls."""
    monkeypatch.setattr(amazon, "PACE", Pace(1, 0))
    monkeypatch.setattr(request_batcher, "LINGER_SECONDS", 0.05)
    return connected
