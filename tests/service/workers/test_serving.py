import socket

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from brokenly.store.scanning import jobs
from tests.support import markup
from tests.support.internet import SITE, Reply
from tests.support.mailbox import Mailbox
from tests.support.processes import eventually
from tests.support.scanning import stock_shelf
from tests.support.youtube import CHANNEL


def address_of(process):
    return next(line for line in process.stdout if " is at " in line).split()[-1]


def test_a_site_that_is_added_once_is_scanned_and_its_owner_told(db, internet, command, start):
    stock_shelf(internet, 2)
    internet.routes[markup.amazon_page(1)] = Reply(404)
    mailbox = Mailbox().open()
    try:
        assert (
            command("site", "add", SITE, "--notify", "owner@example.com", "--host-delay", 0).returncode == 0
        )
        server = start(
            "serve", PORT="0", BROKENLY_SMTP_URL=mailbox.url, BROKENLY_MAIL_FROM="links@example.com"
        )
        address = address_of(server)
        (mail,) = eventually(lambda: mailbox.mails)
    finally:
        mailbox.close()

    text = mail.get_body("plain").get_content()
    assert f"{SITE}/post-1/" in text and address in text
    assert httpx.get(f"{address}/healthz").status_code == 200


@pytest.mark.parametrize("kind", ["channel", "list", "folder"])
def test_so_is_every_other_kind_of_site(db, internet, youtube, command, start, tmp_path, kind):
    dead = markup.amazon_link(1)
    internet.routes[markup.amazon_page(1)] = Reply(404)
    youtube.upload(1, dead)
    (folder := tmp_path / "content").mkdir()
    (folder / "tents.md").write_text(f"[Tent]({dead})")
    (tmp_path / "links.csv").write_text(f"name,url\nTent,{dead}\n")
    site = {"channel": CHANNEL, "list": tmp_path / "links.csv", "folder": folder}[kind]
    mailbox = Mailbox().open()
    try:
        assert (
            command("site", "add", site, "--notify", "owner@example.com", "--host-delay", 0).returncode == 0
        )
        start("serve", PORT="0", BROKENLY_SMTP_URL=mailbox.url, BROKENLY_MAIL_FROM="links@example.com")
        mail, *_ = eventually(lambda: mailbox.mails)
    finally:
        mailbox.close()

    assert "Unavailable" in mail.get_body("plain").get_content()


def test_metrics_need_their_token_and_no_worker_leaves_jobs_waiting(
    scan, db, account, internet, command, start
):
    stock_shelf(internet, 2)
    internet.routes[markup.amazon_page(1)] = markup.AMAZON_ROBOT_CHECK
    scan()
    command("site", "add", "paddle-blog.com")
    address = address_of(start("serve", "--port", 0, "--no-worker", BROKENLY_METRICS_TOKEN="sesame"))
    eventually(lambda: jobs.active_jobs(db))

    assert httpx.get(f"{address}/metrics", headers={"authorization": "Bearer guess"}).status_code == 401
    text = httpx.get(f"{address}/metrics", headers={"authorization": "Bearer sesame"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    assert values["brokenly_queue_depth", "created"] == 1
    assert values["brokenly_verdicts", "healthy"] == 1
    assert values["brokenly_blocked_links", "amazon.com"] == 1
    assert values["brokenly_job_duration_seconds", "scan", "0.5"] > 0


def test_a_port_that_is_taken_is_named(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = command("serve", "--port", taken.getsockname()[1])
    assert refused.returncode == 2
    assert refused.stderr.startswith("brokenly: Cannot listen on 127.0.0.1:")


def test_the_demo_earns_its_verdicts_and_touches_nothing_of_the_users(db, account, internet, start):
    demo = start("demo")
    report = ""
    while " is at " not in (line := demo.stdout.readline()):
        assert line, demo.log.read_text()
        report += line

    assert all(
        label in report for label in ("Broken", "Out of Stock", "Unavailable", "Blocked", "Missing tag")
    )
    assert "camp-kitchen.example" in httpx.get(line.split()[-1]).text
    assert not internet.requests and jobs.list_jobs(db, account.id) == ([], 0)
    demo.terminate()
    assert demo.wait(30) == 0
