"""A PostgreSQL server of one test's own, which it may stop."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from brokenly.store.schema import open_database


class Server:
    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.url = f"postgresql://brokenly@127.0.0.1:{self._port}/postgres"
        self._run("initdb", "-U", "brokenly", "-A", "trust", "-E", "UTF8", "--no-sync")

    def start(self):
        options = f"-p {self._port} -k {self._folder} -c listen_addresses=127.0.0.1 -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-l", self._folder / "log", "-o", options)

    def stop(self, mode="fast"):
        """`immediate` is as a crash."""
        self._run("pg_ctl", "stop", "-m", mode)

    def _run(self, program, *arguments):
        line = [self._programs / program, "-D", self._folder / "data", *arguments]
        owner = self._folder.owner() if os.getuid() == 0 else None
        subprocess.run(line, check=True, cwd="/", user=owner, stdout=subprocess.DEVNULL)


@pytest.fixture
def own_postgres(monkeypatch):
    """Gives the server and its open database."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        pytest.skip("install PostgreSQL's server")
    with tempfile.TemporaryDirectory() as folder:
        if os.getuid() == 0:  # as which it refuses to run
            shutil.chown(folder, "postgres")
        server = Server(Path(initdb).parent, Path(folder))
        server.start()
        monkeypatch.setenv("DATABASE_URL", server.url)
        server.db = open_database(server.url)
        yield server
        server.db.close()
        server.stop("immediate")
