import hmac
import json

import pytest
from pydantic import SecretStr

from brokenly.model.jobs import JobStatus
from brokenly.model.links import LinkKind
from brokenly.model.verdict import AlertState, ChangeKind
from brokenly.service.actions import subscribers
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.mail import Channel
from tests.support import markup
from tests.support.internet import SITE, Reply, in_turn
from tests.support.mailbox import text_of
from tests.support.scanning import stock_shelf

BROKE, HOOK, SLACK = ChangeKind.BROKE, "https://hooks.example/s3cret", "https://slack.example/T0/B0"


@pytest.mark.both_databases
def test_a_scan_tells_confirmed_failures_once_and_nothing_else(blog, mailbox, scan, internet):
    gone, sold_out, blip, blocked, _ = stock_shelf(internet, 5)
    scan()
    internet.routes |= {
        markup.amazon_page(0): Reply(404, markup.page("Page Not Found")),
        markup.amazon_page(1): markup.amazon(markup.SOLD_OUT),
        markup.amazon_page(2): in_turn(markup.amazon(markup.SOLD_OUT), markup.amazon()),
        markup.amazon_page(3): markup.AMAZON_ROBOT_CHECK,
    }
    for _ in range(2):
        scan()
        blog.tick()
    assert mailbox.subjects == [f"{blog.site.domain}: 2 new problems"]
    text = text_of(mailbox.mails[0])
    assert [link.partition("/dp/")[2] in text for link in (gone, sold_out, blip, blocked)] == [
        True,
        True,
        False,
        False,
    ]
    assert "/post-0/" in text


def test_alerts_wait_for_the_running_job(blog, mailbox):
    blog.link("stove", change=BROKE)
    blog.job(JobStatus.RUNNING)
    blog.tick()
    assert not mailbox.mails
    blog.set(Job, status=JobStatus.COMPLETED)
    blog.tick()
    assert len(mailbox.mails) == 1


def test_muted_retired_and_unconfirmed_failures_are_not_told(blog, mailbox):
    blog.link("ignored", change=BROKE, ignored=True)
    blog.link("retired", change=BROKE, posts=0)
    blog.change(blog.link("unconfirmed"), BROKE, alert_state=AlertState.UNCONFIRMED)
    blog.tick()
    assert not mailbox.mails


@pytest.mark.parametrize(
    ("recovery", "move", "said"),
    [(False, False, []), (True, False, ["1 link working again"]), (False, True, ["1 link moved"])],
)
def test_recoveries_and_moves_are_told_only_if_asked_for(blog, mailbox, recovery, move, said):
    subscribers.set_alert_settings(blog.db, blog.settings, blog.site, recovery, move, {})
    blog.link("stove", "ok", change=ChangeKind.RECOVERED)
    blog.change(
        blog.link("tent", "ok", final_url="https://b.example/"),
        ChangeKind.MOVED,
        from_url="https://a.example/",
    )
    blog.tick()
    assert mailbox.subjects == [f"{blog.site.domain}: {words}" for words in said]
    assert move == any("led to a[.]example/ and now leads to b[.]" in text_of(m) for m in mailbox.mails)


def test_ordinary_links_stand_apart(blog, mailbox):
    blog.link("stove", change=BROKE)
    blog.link("map", change=BROKE, kind=LinkKind.OTHER, checkable=True)
    blog.tick()
    affiliate, ordinary = text_of(mailbox.mails[0]).split("Problems in other links (1)")
    assert "example/stove" in affiliate and "example/map" in ordinary and "example/map" not in affiliate


def test_a_new_recipient_or_server_gets_no_backlog(blog, mailbox):
    subscribers.remove_recipient(blog.db, blog.site, blog.owner.id)
    blog.link("stove", change=BROKE)
    blog.tick()
    subscribers.add_recipient(blog.db, blog.site, "bo@example.com")
    blog.tick()
    blog.use_server(None)
    blog.link("tent", change=BROKE)
    blog.digest_falls_due()
    blog.tick()
    blog.use_server(mailbox.url)
    blog.tick()
    assert (mailbox.mails, blog.backlog) == ([], (0, None))


@pytest.mark.both_databases
def test_scans_that_keep_failing_are_told_once_for_each_run_of_failures(blog, mailbox):
    told = []
    for error in ("No answer.", None, "No answer.", "No answer.", "No answer.", None, "Refused.", "Refused."):
        blog.job(JobStatus.FAILED if error else JobStatus.COMPLETED, error=error)
        blog.tick()
        told.append(len(mailbox.mails))
    assert told == [0, 0, 0, 1, 1, 1, 1, 2]
    assert "Refused." in text_of(mailbox.mails[1])


@pytest.mark.both_databases
def test_a_webhook_is_signed_and_tried_again_under_the_same_id(blog, internet):
    blog.settings = blog.settings.model_copy(update={"secret_key": SecretStr("a long phrase")})
    blog.use_server(None)
    subscribers.set_alert_settings(blog.db, blog.settings, blog.site, False, False, {Channel.WEBHOOK: HOOK})
    secret = subscribers.alert_choices(blog.db, blog.settings, blog.site.id).hooks[Channel.WEBHOOK].secret
    internet.routes[HOOK] = in_turn(Reply(503), Reply(204))
    link = blog.link("stove", change=BROKE)
    blog.tick()
    assert blog.backlog == (1, "The webhook at hooks.example answered HTTP 503.")
    blog.retry()
    first, second = internet.requests
    signed = second.headers["x-brokenly-timestamp"].encode() + b"." + second.body
    assert (
        second.headers["x-brokenly-signature"]
        == "sha256=" + hmac.digest(secret.encode(), signed, "sha256").hex()
    )
    assert first.headers["x-brokenly-delivery"] == second.headers["x-brokenly-delivery"]
    assert json.loads(second.body)["broke"]["items"][0]["links"][0]["url"] == link.url
    assert blog.backlog == (0, None)


def test_slack_gets_crawled_text_as_text_and_no_affiliate_link(blog, mailbox, internet):
    subscribers.set_alert_settings(blog.db, blog.settings, blog.site, False, False, {Channel.SLACK: SLACK})
    internet.routes[SLACK] = "ok"
    link = blog.link("stove", on=[blog.post("stoves", title="<!channel> & co")], change=BROKE)
    blog.tick()
    text = json.loads(internet.requests[0].body)["text"]
    assert "|&lt;!channel&gt; &amp; co>" in text and link.url not in text


def test_a_webhook_at_a_private_address_needs_the_operators_leave(blog, mailbox, internet):
    internet.routes[url := f"{internet.address}/hook"] = "ok"
    subscribers.set_alert_settings(blog.db, blog.settings, blog.site, False, False, {Channel.WEBHOOK: url})
    blog.link("stove", change=BROKE)
    blog.tick()
    assert not internet.requests and "private address" in blog.backlog[1]
    blog.settings = blog.settings.model_copy(update={"allow_private": True})
    blog.retry()
    assert internet.asked() == [url]


def test_a_waiting_event_follows_a_corrected_address(blog, mailbox, internet):
    internet.routes[HOOK] = "ok"
    subscribers.set_alert_settings(
        blog.db, blog.settings, blog.site, False, False, {Channel.WEBHOOK: HOOK + "typo"}
    )
    blog.link("stove", change=BROKE)
    blog.tick()
    subscribers.set_alert_settings(blog.db, blog.settings, blog.site, False, False, {Channel.WEBHOOK: HOOK})
    blog.tick()
    assert (internet.asked(), blog.backlog) == ([HOOK + "typo", HOOK], (0, None))


def test_a_scan_from_a_shell_with_no_mail_server_leaves_its_alert_to_the_service(
    blog, internet, command, mailbox, monkeypatch
):
    monkeypatch.delenv("BROKENLY_SMTP_URL")
    internet.publish({"/a/": [markup.amazon_link(9)]})
    assert command("scan", SITE, "--host-delay", 0).returncode == 1
    assert mailbox.mails == []
    blog.tick()
    assert len(mailbox.mails) == 1
