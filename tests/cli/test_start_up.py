import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize("module", ["cli.main", "cli.printing", "service.actions.sites"])
def test_what_only_reads_the_database_loads_no_http_library(module):
    program = f"import sys, brokenly.{module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert not {"aiohttp", "httpx"} & set(loaded.split())


def test_a_first_start_on_sqlite_loads_nothing_for_migrations_or_postgresql(tmp_path):
    environment = os.environ | {"DATABASE_URL": f"sqlite:///{tmp_path}/new.db"}
    line = [sys.executable, "-X", "importtime", "-m", "brokenly", "site", "list"]
    loaded = subprocess.run(line, env=environment, capture_output=True, text=True, check=True).stderr
    assert "sqlalchemy.dialects.sqlite" in loaded
    assert [name for name in ("alembic", "postgresql", "psycopg") if name in loaded] == []
