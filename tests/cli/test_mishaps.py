import os
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from brokenly.cli import foreground
from brokenly.cli.recheck import recheck
from brokenly.model.errors import BrokenlyError
from brokenly.settings import read_settings
from brokenly.store.scanning import jobs
from brokenly.store.schema import open_database
from tests.support.internet import SITE
from tests.support.scanning import stock_shelf


def run_into(output, *arguments, **environment):
    line = [sys.executable, "-m", "brokenly", *arguments]
    environment = os.environ | {"PYTHONUNBUFFERED": ""} | environment
    return subprocess.run(
        line, stdout=output, stderr=subprocess.PIPE, text=True, env=environment, check=False
    )


@pytest.mark.parametrize("output", ["text", "csv"])
def test_a_reader_that_leaves_early_does_not_change_the_exit_status(scan, internet, output):
    stock_shelf(internet, 1)
    scan()
    reading, writing = os.pipe()
    os.close(reading)
    done = run_into(writing, "site", "report", SITE, "--format", output)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_full_disk_is_named_in_one_line(db):
    if not Path("/dev/full").exists():
        pytest.skip("this system has no /dev/full")
    with Path("/dev/full").open("w") as full:
        done = run_into(full, "plan", "show")
    assert (done.returncode, done.stderr) == (
        2,
        "brokenly: Cannot write the output: No space left on device.\n",
    )


def test_a_letter_that_the_terminal_lacks_is_replaced(db):
    done = run_into(subprocess.PIPE, "account", "add", "café", PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stdout) == (0, "Added the account caf?.\n")


@pytest.mark.parametrize(
    "address",
    [
        "sqlite:///~no-such-user/brokenly.db",
        "sqlite:///{folder}/brokenly.db?timeout=soon",
        "postgres:///brokenly?host={folder}&no_such_option=1",
        "postgres://owner:half@secret@localhost/brokenly?host={folder}",
    ],
)
def test_a_mistyped_database_address_is_named_without_its_password(tmp_path, address):
    with pytest.raises(BrokenlyError, match="DATABASE_URL") as raised:
        open_database(address.format(folder=tmp_path))
    assert "secret" not in str(raised.value)


def test_a_recheck_that_is_stopped_does_not_pass_the_old_verdict_off_as_new(
    scan, internet, monkeypatch, capsys
):
    (link,) = stock_shelf(internet, 1)
    scan()

    async def cancelled_at_once(context, job_id):
        jobs.cancel_job(context.db, job_id)

    monkeypatch.setattr(foreground, "run_job", cancelled_at_once)
    with pytest.raises(typer.Exit) as exited:
        recheck(SITE, link)
    assert (exited.value.exit_code, capsys.readouterr().out) == (130, "")


def test_a_rescan_says_when_the_plan_left_its_links_unchecked(say, scan, internet):
    stock_shelf(internet, 1)
    scan()
    say("plan set --checks 1 --per month")
    with pytest.raises(BrokenlyError, match="checks for this cycle ran out"):
        say(f"rescan {SITE} /post-0/")


def test_a_refusal_names_the_option_and_never_a_field(command, scan, internet):
    (link,) = stock_shelf(internet, 1)
    scan()
    for line, said in {
        ("mute", SITE, link, "--days", 0): "--days: snooze for",
        ("rescan", SITE, "https://other.com/"): "'https://other.com/' is not a page",
        ("site", "set", SITE, "--max-pages", -1): "--max-pages: should be",
        ("scan", SITE, "--pattern", "a\x01b"): "--pattern: control characters",
    }.items():
        assert command(*line).stderr.startswith(f"brokenly: {said}")


def test_a_mistyped_base_url_is_answered_with_an_example(monkeypatch):
    monkeypatch.setenv("BROKENLY_BASE_URL", "links.example.com")
    with pytest.raises(BrokenlyError, match="BROKENLY_BASE_URL: give an address such as https://"):
        read_settings()
