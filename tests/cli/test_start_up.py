import os
import subprocess
import sys

import pytest


def loaded_by(module):
    line = [sys.executable, "-c", f"import sys, brokenly.{module}; print(*sys.modules)"]
    return set(subprocess.run(line, capture_output=True, text=True, check=True).stdout.split())


@pytest.mark.parametrize("module", ["cli.main", "cli.printing", "service.actions.sites"])
def test_what_only_reads_the_database_loads_no_http_library(module):
    assert not {"aiohttp", "httpx"} & loaded_by(module)


def test_a_scans_first_request_waits_for_nothing_that_reads_or_judges_pages():
    later = {"parsel", "tantivy", "brokenly.rules.verdicts.judge"}
    assert not later & loaded_by("cli.foreground")
    assert later <= loaded_by("pipeline.suggesting.stages")


def test_a_first_start_on_sqlite_loads_nothing_for_migrations_or_postgresql(tmp_path):
    environment = os.environ | {"DATABASE_URL": f"sqlite:///{tmp_path}/new.db"}
    line = [sys.executable, "-X", "importtime", "-m", "brokenly", "site", "list"]
    loaded = subprocess.run(line, env=environment, capture_output=True, text=True, check=True).stderr
    assert "sqlalchemy.dialects.sqlite" in loaded
    assert [name for name in ("alembic", "postgresql", "psycopg") if name in loaded] == []
