"""Other people's servers, run by one test on loopback."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.processes import eventually


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    return found or pytest.skip(f"install {name}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def listening(port, line, **options):
    """Runs the command line while the block lasts, which begins once it takes connections."""

    def answers():
        assert process.poll() is None, f"{line} has ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(line, **options) as process:
        try:
            eventually(answers)
            yield process
        finally:
            process.terminate()
