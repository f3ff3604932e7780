import pytest

from brokenly.service.actions import access
from brokenly.web.app import create_app
from tests.support.browser import address, browser, page  # noqa: F401
from tests.support.visitor import EMAIL, PASSWORD, Visitor, publish_blog


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr(access, "_HASHER", access.PasswordHasher(time_cost=1, memory_cost=64, parallelism=1))


@pytest.fixture
def app(db, settings):
    return create_app(db, settings)


@pytest.fixture
def user(db, account):
    return access.add_user(db, account.id, EMAIL, PASSWORD)


@pytest.fixture
def stranger(app):
    return Visitor(app)


@pytest.fixture
async def owner(app, user):
    visitor = Visitor(app)
    await visitor.sign_in()
    return visitor


@pytest.fixture
def blog(internet, scan):
    publish_blog(internet)
    return scan()


@pytest.fixture
def base(blog):
    return f"/sites/{blog.site.id}"
