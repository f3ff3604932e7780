"""The Procfile, the Dockerfile and the systemd unit, on a real install.

pip needs its index, so this file runs only when it is named, as .ci/run does. To be quick they share
one environment, in the order written. Each server gets a free port on loopback.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.daemons import free_port, listening, program

ROOT = Path(__file__).parents[2]
WITH_INDEX = dict(os.environ)  # before the fixtures take the proxies and authorities away


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """As a buildpack leaves it."""
    folder = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True, env=WITH_INDEX)
    install = [folder / "bin/pip", "install", "--quiet", "--no-compile", "-r", ROOT / "requirements.txt"]
    subprocess.run(install, check=True, env=WITH_INDEX)
    return folder


def path_of(venv):
    return {"PATH": f"{venv}/bin:{os.defpath}"}


def serves_and_stops(words, environment, folder):
    port = free_port()
    line = [word.replace("0.0.0.0", "127.0.0.1") for word in words]
    with listening(port, line, env=environment | {"PORT": str(port)}, cwd=folder) as server:
        for path in ("/healthz", "/sign-in", "/static/app.js"):
            assert httpx.get(f"http://127.0.0.1:{port}{path}", timeout=60).status_code == 200
    assert server.returncode == 0


def test_the_procfile_needs_only_the_requirements(venv, postgres_admin, new_database):
    commands = dict(line.split(": ") for line in (ROOT / "Procfile").read_text().splitlines())
    environment = path_of(venv) | {"DATABASE_URL": new_database("postgres")}
    assert not (venv / "bin/brokenly").exists()
    subprocess.run(shlex.split(commands["release"]), env=environment, cwd=ROOT, check=True)
    line = shlex.split(commands["worker"])
    with subprocess.Popen(line, env=environment, cwd=ROOT, stdout=subprocess.PIPE, text=True) as worker:
        try:
            assert worker.stdout.readline() == "The worker is running.\n"
            serves_and_stops(shlex.split(commands["web"]), environment, ROOT)
        finally:
            worker.terminate()
    assert worker.returncode == 0


def test_the_dockerfiles_steps_make_a_server(venv, tmp_path):
    environment = path_of(venv)
    for line in (ROOT / "Dockerfile").read_text().splitlines():
        step, text = (
            line.replace("/app", f"{tmp_path}/app").replace("/data", f"{tmp_path}/data").split(" ", 1)
        )
        if step == "WORKDIR":
            (folder := Path(text)).mkdir()
        elif step == "COPY":
            *sources, target = text.split()
            for source in map(ROOT.joinpath, sources):
                (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / target)
        elif step == "RUN":
            subprocess.run(["sh", "-c", text], env=WITH_INDEX | environment, cwd=folder, check=True)
        elif step == "ENV":
            environment.update([text.split("=")])
        elif step == "CMD":
            serves_and_stops(json.loads(text), environment, folder)
        else:
            assert step in ("FROM", "VOLUME", "USER", "EXPOSE")  # these mean nothing outside Docker
    assert (tmp_path / "data/brokenly.db").exists()


def test_systemd_accepts_the_unit_and_its_command_serves(venv, tmp_path):
    text = (ROOT / "deploy/brokenly.service").read_text()
    text = text.replace("/opt/brokenly", str(venv)).replace("/var/lib", str(tmp_path))
    (unit := tmp_path / "brokenly.service").write_text(text)
    verify = [program("systemd-analyze"), "verify", "--recursive-errors=no", unit]
    verdict = subprocess.run(verify, capture_output=True, text=True, check=False)
    assert (verdict.returncode, verdict.stderr) == (0, "")
    keys = dict(line.split("=", 1) for line in text.splitlines() if "=" in line)
    serves_and_stops(shlex.split(keys["ExecStart"]), dict([keys["Environment"].split("=")]), "/")
    assert (tmp_path / keys["StateDirectory"] / "brokenly.db").exists()
