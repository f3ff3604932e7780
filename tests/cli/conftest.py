import pytest
from typer.testing import CliRunner

from brokenly.cli.main import command_line


@pytest.fixture
def say(db):
    return lambda line, **more: (
        CliRunner().invoke(command_line(), line.split(), catch_exceptions=False, **more).stdout
    )
