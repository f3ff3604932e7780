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
