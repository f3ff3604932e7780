"""What recipients hear over several real scans."""

import asyncio
import re
from datetime import UTC, datetime, timedelta

import pytest

from brokenly.model.schedule import Interval
from brokenly.model.trace import Failure
from brokenly.net.http.answer import Answer
from brokenly.net.http.fetch import Fetcher
from brokenly.service.actions import access, sites, subscribers
from brokenly.store.notifications.alerts import held_links
from brokenly.store.tables.sites import Site
from brokenly.web.app import create_app
from tests.support import markup
from tests.support.internet import SITE, Reply, redirect
from tests.support.mailbox import text_of
from tests.support.visitor import Visitor

ITEMS = [f"https://www.gear-shop.com/products/item-{n}" for n in range(8)]
LINKS = [markup.awin(item) for item in ITEMS]
CLOSED = redirect("https://www.awin1.com/closedMerchant.html")


@pytest.fixture
def heard(blog, mailbox, scan, internet):
    """Scans, and gives the subjects of the mails that this brought."""
    internet.routes |= dict.fromkeys(ITEMS, markup.product())
    internet.publish({"/post/": LINKS[:6]})

    def run(digest=False):
        before = len(mailbox.mails)
        blog.digest_falls_due() if digest else scan()
        blog.tick()
        return [subject.partition(": ")[2] for subject in mailbox.subjects[before:]]

    return run


@pytest.mark.both_databases
def test_a_whole_shop_that_answers_404_is_told_at_once_and_once(heard, internet):
    internet.routes[ITEMS[0]] = Reply(404)
    assert heard() == ["1 new problem"]
    internet.routes |= dict.fromkeys(ITEMS, Reply(404))
    assert (heard(), heard(), heard(digest=True)) == (["5 new problems"], [], ["6 problems still open"])


def test_a_closed_programme_that_gains_a_link_is_no_news(heard, internet):
    internet.routes |= dict.fromkeys(LINKS, CLOSED)
    assert heard() == ["6 new problems"]
    internet.publish({"/post/": LINKS})
    assert (heard(), heard(digest=True)) == ([], ["8 problems still open"])


def test_broken_turning_sold_out_is_no_news_but_breaking_again_is(heard, internet):
    told = []
    for answer in (Reply(404), markup.product("OutOfStock"), markup.product(), Reply(404)):
        internet.routes[ITEMS[0]] = answer
        told += [*heard(), *heard(digest=True)]
    new, still = "1 new problem", "1 problem still open"
    assert told == [new, still, still, "1 link fixed", new, still]


def test_what_broke_before_a_recipient_came_is_not_new_to_them(heard, blog, internet):
    subscribers.remove_recipient(blog.db, blog.site, blog.owner.id)
    internet.routes[ITEMS[0]] = Reply(404)
    heard()
    subscribers.add_recipient(blog.db, blog.site, "bo@example.com")
    assert (heard(), heard(digest=True)) == ([], ["1 problem still open"])


def test_an_unknown_sub_id_that_keeps_changing_is_one_problem(heard, internet):
    internet.routes |= {f"{SITE}/go/tent": redirect(LINKS[7]), ITEMS[7]: Reply(404)}
    told = []
    for visit in range(3):
        internet.publish({"/post/": [LINKS[0], f"{SITE}/go/tent?visitor={visit}"]})
        told += heard()
    assert (told, heard(digest=True)) == (["1 new problem"], ["1 problem still open"])


def test_a_short_link_with_a_new_sub_id_is_not_lost_while_it_cannot_be_asked(heard, blog, internet):
    short, seen = "https://bit.ly/3abc", []
    internet.routes[ITEMS[7]] = Reply(404)
    for visit, answer in enumerate((redirect(LINKS[7]), Reply(403), Reply(404))):
        internet.routes[short] = answer
        internet.publish({"/post/": [LINKS[0], f"{short}?subid={visit}"]})
        seen.append((heard(), blog.preview().subject.partition(": ")[2]))
    new = "1 new problem"
    assert seen == [([new], new), ([], "1 link could not be verified"), ([], new)]


def test_a_changing_label_in_the_destination_is_one_problem(heard, internet):
    internet.routes[ITEMS[7]] = Reply(404)
    told = []
    for query in ("variant=1&sid=a", "variant=1&sid=b", "variant=1&visit=c", "variant=2&visit=c"):
        internet.publish({"/post/": [LINKS[0], markup.awin(f"{ITEMS[7]}?{query}")]})
        told.append(heard())
    assert told == [["1 new problem"], [], [], ["1 new problem"]]


@pytest.mark.parametrize(
    ("replacement", "is_fix"),
    [("https://bit.ly/3dead", False), (markup.amazon_page(9), False), (f"{SITE}/about", True)],
)
def test_a_replacement_that_earns_nothing_must_work_too(replacement, is_fix, heard, blog, internet):
    internet.routes |= {ITEMS[0]: Reply(404), f"{SITE}/about": markup.page("About us")}
    heard()
    internet.publish({"/post/": [replacement, *LINKS[1:6]]})
    heard()
    assert ("1 link fixed" in blog.preview().subject) == is_fix


async def test_silence_from_unrelated_shops_holds_the_alert_for_hours_and_says_so(
    blog, mailbox, scan, internet, monkeypatch
):
    pages = [f"https://www.shop-{name}.com/tent" for name in "abc"]
    internet.publish({"/post/": [markup.awin(page) for page in pages]})
    sites.set_schedule(blog.db, blog.site, Interval.WEEKLY)
    real = Fetcher.fetch

    async def unresolvable(self, url, *more, **named):
        """A proxy hides the resolver, so its answer is given here."""
        return (
            Answer(url, failure=Failure.NO_SUCH_HOST)
            if "//www.shop-" in url
            else await real(self, url, *more, **named)
        )

    monkeypatch.setattr(Fetcher, "fetch", unresolvable)
    site = scan().site
    assert held_links(blog.db, site.id) == 3
    assert site.next_scan_at < datetime.now(UTC) + timedelta(hours=3)
    page = await Visitor(create_app(blog.db, blog.settings, site.account_id)).get(f"/sites/{site.id}")
    assert "An alert about 3 links is being held" in page.text
    scan()
    await asyncio.to_thread(blog.tick)
    assert (len(mailbox.mails), held_links(blog.db, site.id)) == (1, 0)


def test_a_paused_site_sends_nothing_until_it_is_resumed(heard, blog, internet, command):
    blog.set(Site, paused=True)
    internet.routes[ITEMS[0]] = Reply(404)
    assert (heard(), heard(digest=True)) == ([], [])
    assert "paused" in command("digest", "--send").stderr
    blog.set(Site, paused=False)
    assert heard() == ["1 new problem"]


def test_a_routine_amazon_notice_sends_no_digest(blog, mailbox):
    blog.job(notices=[{"code": "amazon_api_no_stock", "message": "Some products have sizes."}])
    blog.digest_falls_due()
    blog.tick()
    assert not mailbox.mails


def test_the_largest_digest_is_not_clipped_and_holds_no_live_link(blog, mailbox):
    posts = [blog.post(f"{n}-{'ё' * 60}", title="Ж" * 100) for n in range(3)]
    for number in range(200):
        group = {"programme": f"awin:{number // 5}", "product": "Щ" * 100, "days": 30 * (number >= 100)}
        blog.link(f"gone-{number}", "programme_closed", posts, text="https://amzn.to/3abc", **group)
    blog.digest_falls_due()
    blog.tick()
    [mail] = mailbox.mails
    assert 60_000 < len(mail.as_bytes()) < 100_000
    assert not re.search(r"amzn\.to/|shop\.example/", text_of(mail))
    assert "New problems (100)" in text_of(mail) and "Still open (100)" in text_of(mail)


async def test_a_recipient_with_no_user_can_open_its_links_until_removed(blog, mailbox):
    access.add_user(blog.db, blog.site.account_id, "bo@example.com", "a long enough password")
    blog.recipient("bo@example.com")
    blog.link("stove", change="broke")
    await asyncio.to_thread(blog.tick)
    details = {
        mail["to"]: re.search(r"Details: https://[^/]+(\S+)", text_of(mail))[1] for mail in mailbox.mails
    }
    assert details["bo@example.com"].startswith("/sites/")
    stranger = Visitor(create_app(blog.db, blog.settings))
    page = await stranger.get(details["ann@example.com"])
    assert "Because of not_found" in page.text and not page.html.css("form[method=post]")
    subscribers.remove_recipient(blog.db, blog.site, blog.owner.id)
    assert (await stranger.get(details["ann@example.com"])).status == 404
