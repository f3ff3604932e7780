import pytest

from brokenly.net import amazon_api
from brokenly.net.pacing import Pace
from brokenly.pipeline import gathering
from brokenly.service import amazon
from tests.support.creators import CLIENT, SECRET, Creators


@pytest.fixture
def creators(internet):
    return Creators(internet)


@pytest.fixture
def connected(db, settings, account, creators):
    amazon.connect(db, settings, account.id, CLIENT, SECRET, "3.1")
    return creators


@pytest.fixture
def api(connected, monkeypatch):
    """Connected, and with no wait between calls."""
    monkeypatch.setattr(amazon_api, "PACE", Pace(1, 0))
    monkeypatch.setattr(gathering, "LINGER_SECONDS", 0.05)
    return connected
