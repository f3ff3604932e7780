import pytest
from typer.testing import CliRunner

from brokenly.cli.main import app


@pytest.fixture
def say(db):
    return lambda line, **more: CliRunner().invoke(app, line.split(), catch_exceptions=False, **more).stdout
