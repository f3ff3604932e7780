import re
from datetime import UTC, datetime, timedelta

import pytest
from parsel import Selector

from brokenly.model.jobs import JobStatus
from brokenly.model.verdict import AlertState, ChangeKind, Status
from brokenly.service.actions import access, subscribers
from brokenly.store.notifications.subscribers import list_recipients
from brokenly.store.tables.sites import Site
from tests.support.mailbox import text_of


def sections(text):
    """The names of the links under each heading, in order."""
    parts = re.split(r"\n(.+)\n-{5,}\r?\n", text)[1:]
    return {
        heading.strip(): re.findall(r"shop\[\.\]example/([\w-]+)\?", body)
        for heading, body in zip(parts[::2], parts[1::2], strict=True)
    }


@pytest.mark.both_databases
def test_each_link_is_under_its_heading_and_the_costliest_is_first(blog):
    blog.link("quiet")
    blog.link("widespread", on=[blog.post("a"), blog.post("b")])
    blog.link("popular", on=[blog.post("c", views=900)])
    blog.link("sold-out", "out_of_stock", days=12)
    blog.link("mended", "ok", change=ChangeKind.RECOVERED)
    blog.link("fine", "ok")
    blog.link("walled", "bot_wall", conclusive_status=Status.BROKEN)
    blog.link("ignored", ignored=True, warnings="missing_tag")
    blog.link("snoozed", snoozed_until=datetime.now(UTC) + timedelta(days=1))
    blog.link("retired", posts=0)
    both = [blog.post("d")]
    blog.link("untagged", "ok", both, warnings="missing_sponsored missing_tag")
    blog.link("unmarked", "ok", both, warnings="missing_sponsored")
    blog.link("waiting", "not_checked", due_since=datetime.now(UTC))
    blog.job(carried_over=1200, notices=[{"code": "backed_off", "message": "Amazon kept refusing."}])
    email = blog.preview()
    assert sections(email.text) == {
        "New problems (3)": ["popular", "widespread", "quiet"],
        "Still open (1)": ["sold-out"],
        "Commission warning: Missing tag (1)": ["untagged"],
        "Places with links not marked sponsored (1)": [],
        "Fixed (1)": ["mended"],
        "Could not verify (1)": ["walled"],
    }
    assert email.subject == f"{blog.site.domain}: 3 new problems, 1 still open, 1 link fixed"
    for words in (
        "Out of Stock for at least 12 days",
        "Last known: Broken",
        "1 link could not be checked yet",
        "Amazon kept refusing.",
    ):
        assert words in email.text and words in email.html


@pytest.mark.both_databases
def test_a_closed_programme_is_one_entry_whose_posts_count_once(blog):
    posts = [blog.post("roundup", views=100)]
    for number in range(8):
        blog.link(f"closed-{number}", "programme_closed", posts, programme="awin:7", network="awin")
    blog.link("single", on=[blog.post("review", views=150)])
    text = blog.preview().text
    assert sections(text) == {"New problems (9)": ["single", *(f"closed-{n}" for n in range(5))]}
    assert "8 links to shop.example through Awin, on 1 post" in text and "And 3 more links" in text
    assert "shop=shop.example" in text and blog.preview().html.count(">roundup<") == 1


def test_dead_pages_have_one_cause_only_if_nothing_of_their_programme_works(blog):
    for number in range(3):
        blog.link(f"gone-{number}", programme="awin:7")
    assert blog.preview().text.count("* Broken") == 1
    blog.link("fine", "ok", programme="awin:7")
    assert blog.preview().text.count("* Broken") == 3


def test_a_long_list_is_cut_with_a_link_to_the_rest(blog):
    for number in range(18):
        blog.link(f"gone-{number}")
    text = blog.preview().text
    assert len(sections(text)["New problems (18)"]) == 15
    assert (
        f"And 3 more: {blog.settings.link_to(f'/sites/{blog.site.id}/links')}?status=problems&muted=no"
        in text
    )


def test_crawled_text_stays_text_and_no_affiliate_link_can_be_followed(blog):
    post = blog.post("stoves", title="<script>x</script>")
    link = blog.link("stove", on=[post], text='"><img src=x>\r\n\x1b[2JBcc: x')
    email = blog.preview()
    page = Selector(email.html)
    targets = page.css("a::attr(href)").getall()
    assert not page.css("script, img") and post.url in targets and link.url not in targets
    assert "\x1b" not in email.text and "\r" not in email.text


@pytest.mark.both_databases
def test_a_problem_is_new_once_and_each_slot_sends_once(blog, mailbox):
    blog.link("stove")
    blog.tick()
    assert not mailbox.mails
    for _ in range(2):
        blog.digest_falls_due()
        blog.tick()
        blog.tick()
    assert [list(sections(text_of(mail))) for mail in mailbox.mails] == [
        ["New problems (1)"],
        ["Still open (1)"],
    ]


def test_nothing_is_sent_with_nothing_to_fix_or_for_a_paused_site(blog, mailbox):
    blog.link("fine", "ok", warnings="missing_sponsored")
    blog.link("walled", "bot_wall")
    blog.change(
        blog.link("long-ago", "ok"),
        ChangeKind.RECOVERED,
        at=datetime(2020, 1, 1, tzinfo=UTC),
        alert_state=AlertState.DONE,
    )
    blog.digest_falls_due()
    blog.tick()
    blog.link("stove")
    blog.set(Site, paused=True)
    blog.digest_falls_due()
    blog.tick()
    assert not mailbox.mails
    assert list_recipients(blog.db, blog.site.id)[0].next_digest_at > datetime.now(UTC)


def test_a_failed_scan_is_reason_enough(blog, mailbox):
    blog.job(JobStatus.FAILED, error="The domain does not exist.")
    blog.digest_falls_due()
    blog.tick()
    assert mailbox.subjects == [f"{blog.site.domain}: the last scan failed"]
    assert "The domain does not exist." in text_of(mailbox.mails[0])


def test_times_are_the_recipients_own(blog, mailbox):
    subscribers.add_recipient(blog.db, blog.site, "ann@example.com", "asia/tokyo")
    blog.set(Site, last_scan_at=datetime(2026, 3, 1, 20, tzinfo=UTC))
    blog.link("stove")
    blog.digest_falls_due()
    blog.tick()
    assert "2 March 2026 at 05:00 JST" in text_of(mailbox.mails[0])


def test_the_command_previews_with_no_server(blog, command, monkeypatch):
    monkeypatch.delenv("BROKENLY_SMTP_URL")
    blog.link("stove")
    shown = command("digest", "--preview")
    assert shown.returncode == 0 and "example/stove" in shown.stdout


def test_the_command_says_why_it_could_not_send_and_keeps_the_mail(blog, closed_mailbox, command):
    failed = command("digest", blog.site.domain, "--send")
    assert failed.returncode == 2 and "could not be reached" in failed.stderr and blog.backlog[0] == 1
    closed_mailbox.open()
    sent = command("digest", "--send")
    assert (sent.returncode, len(closed_mailbox.mails), blog.backlog) == (0, 2, (0, None))


def test_the_digest_repeats_an_amazon_notice_but_not_a_crawl_detail(blog):
    blog.job(
        notices=[
            {"code": code, "message": f"About {code}."} for code in ("amazon_api_credential", "no_sitemap")
        ]
    )
    text = blog.preview().text
    assert "About amazon_api_credential." in text and "no_sitemap" not in text


def test_only_those_who_may_run_brokenly_get_its_errors_and_advice(blog, mailbox, db, account):
    blog.recipient("client@example.com")
    blog.link(
        "slow", "timeout", message="shop.example did not answer in time. If this repeats, raise the timeout."
    )
    blog.job(JobStatus.FAILED, error="Set BROKENLY_YOUTUBE_KEY.")

    def told():
        mailbox.mails.clear()
        blog.digest_falls_due()
        blog.tick()
        texts = {mail["To"]: text_of(mail) for mail in mailbox.mails if "not answer in time" in text_of(mail)}
        return {to: ("raise the timeout" in text, "BROKENLY_" in text) for to, text in texts.items()}

    assert told() == {"ann@example.com": (True, True), "client@example.com": (True, True)}
    access.add_user(db, account.id, "ann@example.com", "a long enough password")
    assert told() == {"ann@example.com": (True, True), "client@example.com": (False, False)}
