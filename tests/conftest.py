import os
import secrets
import shutil
import subprocess
import sys

import psycopg
import pytest
import sqlalchemy as sa
from hypothesis import settings as hypothesis_settings

from brokenly.settings import read_settings
from brokenly.store.accounts.accounts import account_named
from brokenly.store.schema import open_database
from tests.support.internet import AUTHORITY, Internet
from tests.support.scanning import Scanner

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis_settings.load_profile("seeded")
POSTGRES = os.environ.get("TEST_POSTGRES_URL")
pytest_plugins = [
    "tests.support.creators",
    "tests.support.folders",
    "tests.support.postgres",
    "tests.support.processes",
    "tests.support.wordpress",
    "tests.support.youtube",
]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


def pytest_configure(config):
    config.addinivalue_line("markers", "both_databases: run on SQLite and on PostgreSQL")
    config.addinivalue_line("markers", "postgres: run on PostgreSQL alone")


def pytest_generate_tests(metafunc):
    if "database_kind" in metafunc.fixturenames:
        marked = metafunc.definition.get_closest_marker
        if marked("postgres") or marked("both_databases"):
            kinds = ["postgres"] if marked("postgres") else ["sqlite", "postgres"]
            metafunc.parametrize("database_kind", kinds)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Not allowed to skip: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def clean_environment(tmp_path_factory):
    """No test sees the developer's own settings or data, and all trust the tests' authority."""
    folder = tmp_path_factory.mktemp("environment")
    AUTHORITY.cert_pem.write_to_path(str(folder / "authority.pem"))
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if (
                name.startswith("BROKENLY_")
                or name.lower().endswith("_proxy")
                or name in ("DATABASE_URL", "PORT")
            ):
                patch.delenv(name)
        patch.setenv("SSL_CERT_FILE", str(folder / "authority.pem"))
        patch.setenv("BROKENLY_DATA_DIR", str(folder))
        patch.setenv("BROKENLY_RETRY_WAIT", "0.01")
        patch.setenv("BROKENLY_SECOND_LOOK_WAIT", "0")
        yield


@pytest.fixture
def internet(monkeypatch):
    """Every request of this process and its children goes to it, except those for 127.0.0.1."""
    internet = Internet()
    monkeypatch.setenv("HTTP_PROXY", internet.address)
    monkeypatch.setenv("HTTPS_PROXY", internet.address)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield internet
    internet.close()


@pytest.fixture
def database_kind():
    return "sqlite"


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "empty.db"
    open_database(f"sqlite:///{path}").close()
    return path


@pytest.fixture(scope="session")
def postgres_admin():
    if not POSTGRES:
        pytest.skip("set TEST_POSTGRES_URL to a PostgreSQL server on which tests may create databases")
    with psycopg.connect(POSTGRES, autocommit=True) as connection:
        yield connection


def postgres_url(name):
    return sa.make_url(POSTGRES).set(database=name).render_as_string(hide_password=False)


@pytest.fixture(scope="session")
def migrated_postgres(postgres_admin):
    name = f"brokenly_template_{secrets.token_hex(6)}"
    postgres_admin.execute(f"CREATE DATABASE {name}")
    open_database(postgres_url(name)).close()
    yield name
    postgres_admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def new_database(request, tmp_path):
    """Makes an empty database of either kind, and gives its URL."""

    def make(kind):
        name = f"brokenly_test_{secrets.token_hex(6)}"
        if kind == "sqlite":
            return f"sqlite:///{shutil.copy(request.getfixturevalue('migrated_sqlite'), tmp_path / name)}"
        admin = request.getfixturevalue("postgres_admin")
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {request.getfixturevalue('migrated_postgres')}")
        request.addfinalizer(lambda: admin.execute(f"DROP DATABASE {name} WITH (FORCE)"))
        return postgres_url(name)

    return make


@pytest.fixture
def db(database_kind, new_database, monkeypatch):
    url = new_database(database_kind)
    monkeypatch.setenv("DATABASE_URL", url)
    database = open_database(url)
    yield database
    database.close()


@pytest.fixture
def settings(db):
    return read_settings()


@pytest.fixture
def account(db):
    return account_named(db)


@pytest.fixture
def scan(db, settings, internet):
    return Scanner(db, settings)


@pytest.fixture
def command(db, internet):
    """Runs `brokenly` as a process of its own."""

    def run(*arguments, stdin=""):
        line = [sys.executable, "-m", "brokenly", *map(str, arguments)]
        return subprocess.run(line, input=stdin, capture_output=True, text=True, timeout=120, check=False)

    return run
