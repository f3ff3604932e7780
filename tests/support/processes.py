"""Long-running `brokenly` processes, and waiting for what they do."""

import os
import subprocess
import sys
import time

import pytest


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return result


@pytest.fixture
def start(db, internet, tmp_path):
    """Starts `brokenly ARGS`. Its standard error goes to the file `process.log`."""
    started = []

    def start(*arguments, **environment):
        log = tmp_path / f"process-{len(started)}.log"
        with log.open("w") as errors:
            line = [sys.executable, "-m", "brokenly", *map(str, arguments)]
            process = subprocess.Popen(
                line, stdout=subprocess.PIPE, stderr=errors, text=True, env=os.environ | environment
            )
        process.log = log
        started.append(process)
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()
