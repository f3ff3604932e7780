import csv
import io
import json
import signal
import subprocess
import sys
import threading

import pytest
from sqlmodel import select

from brokenly.store.tables.targets import Check
from tests.support import markup
from tests.support.internet import SITE, Reply
from tests.support.scanning import stock_shelf

SCAN = ("scan", SITE, "--host-delay", "0")


def test_a_local_preview_with_no_problems_exits_0_and_prints_only_json(command, internet):
    links = stock_shelf(internet, 1, internet.address)
    done = command("scan", internet.address, "--format", "json")
    assert (done.returncode, done.stderr) == (0, "")
    assert [link["url"] for link in json.loads(done.stdout)["links"]] == links


def test_a_problem_exits_1_and_crawled_text_cannot_drive_the_terminal_or_a_spreadsheet(command, internet):
    link = markup.awin("https://stoves.com/products/gone")
    text = "=1+1 \x1b[2J\x9b31m\u202e [bold]x[/nothing]"
    internet.publish({"/post/": markup.page("Post", f'{markup.PROSE}<a href="{link}">{text}</a>')})
    shown, sheet = command(*SCAN), command(*SCAN, "--format", "csv")
    assert (shown.returncode, sheet.returncode) == (1, 1)
    assert all(part in shown.stdout for part in ("Broken", link, SITE + "/post/", "[bold]x[/nothing]"))
    assert not set("\x1b\x9b\u202e") & set(shown.stdout + sheet.stdout)
    [row] = csv.DictReader(io.StringIO(sheet.stdout.removeprefix("\ufeff")))
    assert (row["url"], row["anchor_text"][:5]) == (link, "'=1+1")


def test_a_site_that_cannot_be_scanned_exits_2_with_one_line(command, internet):
    internet.routes[SITE + "/robots.txt"] = Reply(503)
    done = command(*SCAN, "--format", "json")
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert "robots.txt: HTTP 503" in line


@pytest.mark.parametrize("hangs", [SITE + "/post-1/", markup.amazon_page(1)], ids=["page", "link"])
def test_ctrl_c_does_not_wait_for_a_slow_host_and_keeps_what_was_learnt(scan, internet, hangs):
    links, released = stock_shelf(internet, 2), threading.Event()
    answer, internet.routes[hangs] = internet.routes[hangs], lambda _: released.wait(60) and ""
    line = [sys.executable, "-m", "brokenly", *SCAN, "--format", "json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            for _ in range(600):
                if internet.asked(hangs) and has_a_verdict(scan.db):
                    break
                released.wait(0.05)
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=15)
        finally:
            released.set()
            process.kill()
    assert (process.returncode, len(err.splitlines())) == (130, 1)
    assert {link["url"]: link["status"] for link in json.loads(out)["links"]}[links[0]] == "healthy"

    internet.routes[hangs] = answer
    assert scan().statuses == dict.fromkeys(links, "healthy")


def has_a_verdict(db):
    with db.read() as session:
        return session.exec(select(Check)).first()


def test_links_not_marked_sponsored_are_listed_by_post(command, internet):
    links = [markup.awin(f"https://stoves.com/products/{number}") for number in range(3)]
    anchors = [
        f'<a href="{link}" rel="{rel}">Stove</a>'
        for link, rel in zip(links, ("", "", "sponsored"), strict=True)
    ]
    posts = {"/plain/": "".join(anchors[:2]), "/marked/": anchors[2]}
    internet.publish({path: markup.page("Post", markup.PROSE + body) for path, body in posts.items()})
    audit = command(*SCAN, "--max-checks", "0").stdout.partition("Commission audit")[2]
    assert f"{SITE}/plain/  2 links" in audit and "/marked/" not in audit
