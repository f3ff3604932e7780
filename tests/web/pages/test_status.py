from datetime import UTC, datetime

import pytest
from pydantic import SecretStr

from brokenly.model.plans import Plan
from brokenly.model.schedule import Interval, Period
from brokenly.service.actions import access, subscribers
from brokenly.service.actions.sites import set_schedule, share
from brokenly.service.actions.suggestions import start_suggesting
from brokenly.store import sites
from brokenly.store.accounts import accounts
from brokenly.store.notifications.subscribers import list_recipients
from brokenly.store.queries.overview import Counted
from brokenly.store.scanning import jobs
from brokenly.store.tables.mail import Channel
from brokenly.web.app import create_app
from brokenly.web.pages.charts import chart_of, trend_of
from tests.support import markup
from tests.support.internet import SITE, Reply
from tests.support.visitor import EMAIL, PASSWORD, STOVE, Visitor, publish_blog


async def test_adding_a_site_schedules_it_and_queues_its_first_scan(db, account, owner):
    page = await owner.press("/", "Add site", domain=" https://www.Campfire-Blog.com/ ")
    (site,), _ = sites.list_sites(db, account.id)
    assert (page.path, site.interval, len(jobs.active_jobs(db))) == (f"/sites/{site.id}", Interval.WEEKLY, 1)
    assert "already" in (await owner.press("/", "Add site", domain="www.campfire-blog.com")).text
    assert "cancelled" in (await owner.press(page.path, "Cancel")).text
    assert jobs.active_jobs(db) == []


@pytest.fixture
def mailing(db, settings):
    return Visitor(create_app(db, settings.model_copy(update={"smtp_url": SecretStr("smtp://127.0.0.1")})))


@pytest.mark.parametrize(("email", "told"), [(EMAIL, [EMAIL]), ("admin@intranet", [])])
async def test_whoever_adds_a_site_hears_of_it_if_mail_can_reach_them(db, account, mailing, email, told):
    access.add_user(db, account.id, email, PASSWORD)
    await mailing.sign_in(email)
    page = await mailing.press("/", "Add site", domain="campfire-blog.com")
    (site,), _ = sites.list_sites(db, account.id)
    assert [one.address for one in list_recipients(db, site.id)] == told
    assert (f"will go to {email}" in page.text, len(jobs.active_jobs(db))) == (bool(told), 1)


async def test_the_owner_alone_is_shown_that_nobody_would_be_told(
    settings, db, owner, mailing, stranger, blog, base
):
    set_schedule(db, blog.site, Interval.WEEKLY)
    await mailing.sign_in()
    assert "Add a recipient" in (await mailing.get(base)).text
    assert "Nobody is told" not in (await stranger.get(f"/share/{share(db, blog.site)}")).text
    subscribers.add_recipient(db, blog.site, EMAIL)
    assert "Nobody is told" not in (await mailing.get(base)).text
    assert "mail is not set up" in (await owner.get(base)).text
    subscribers.set_alert_settings(
        db, settings, blog.site, False, False, {Channel.SLACK: "https://chat.example/hook"}
    )
    assert "Nobody is told" not in (await owner.get(base)).text


async def test_a_site_from_the_command_line_is_said_to_have_no_schedule(owner, base):
    assert "No scans are scheduled" in (await owner.get(f"{base}/settings")).text
    scheduled = await owner.press(f"{base}/settings", "Save", "#schedule", interval=Interval.WEEKLY.value)
    assert "No scans are scheduled" not in scheduled.text


async def test_a_problem_is_dated_by_when_it_was_noticed(owner, blog, base):
    for path in (base, f"{base}/links", f"{base}/links/{blog.links[STOVE]['id']}"):
        text = (await owner.get(path)).text
        assert "Broken noticed just now" in text and "under a minute" not in text


async def test_links_that_were_not_checked_give_no_all_clear(owner, internet, scan):
    internet.routes |= {markup.amazon_page(n): markup.amazon() for n in range(4)}
    internet.publish({"/tents/": [markup.amazon_link(n) for n in range(4)]})
    base = f"/sites/{scan(max_checks=1).site.id}"
    assert "4 links · 3 not checked yet Too few verified" in (await owner.get("/")).text
    assert "Problems 0 None among those verified" in (await owner.get(base)).texts(".major .stat")


async def test_results_in_doubt_are_marked_for_the_client_too(db, owner, stranger, internet, scan):
    pages = [f"https://www.shop-{name}.com/stove" for name in "abc"]
    internet.routes |= dict.fromkeys(pages, markup.product())
    internet.publish({"/tents/": [markup.awin(page) for page in pages]})
    site = scan().site
    shared = f"/share/{share(db, site)}"
    assert "may be wrong" not in (await stranger.get(shared)).text
    internet.routes |= dict.fromkeys(pages, Reply(reset=True))
    scan()
    for page in (await owner.get(f"/sites/{site.id}"), await stranger.get(shared)):
        assert "Some results may be wrong" in page.texts(".banner.warn")[0]


async def test_a_bad_domain_is_explained_and_kept(owner):
    page = await owner.press("/", "Add site", domain="my blog")
    assert (page.status, page.value("[name=domain]"), len(page.texts(".refusal"))) == (400, "my blog", 1)


@pytest.mark.both_databases
async def test_cards_notices_chart_and_trend_follow_the_scans(owner, base, internet, scan):
    page = await owner.get(base)
    assert page.texts(".major strong") == ["4", "1", "3", "0"]
    assert "Out of Stock 1" in page.texts(".minor .stat")
    assert f"Not read: {SITE}/down/" in page.texts("#notices")[0]
    internet.routes[markup.amazon_page(2)] = markup.amazon()
    scan()
    assert len((await owner.get(base)).html.css(".chart rect.problems")) == 2
    assert "2 problems 1 fewer just now" in (await owner.get("/")).text


async def test_a_failed_scan_gives_its_cause_and_can_be_retried(db, owner, internet, scan):
    internet.routes |= {f"{SITE}{path}": Reply(500) for path in ("/", "/sitemap.xml")}
    failed = scan()
    base = f"/sites/{failed.site.id}"
    assert failed.job.error in (await owner.get(base)).texts(".banner.bad")[0]
    assert "Not known yet" in (await owner.get("/")).text
    assert "Waiting to start" in (await owner.press(base, "Retry")).text


@pytest.mark.both_databases
async def test_a_capped_scan_says_what_waits_and_until_when(db, account, owner, stranger, internet, scan):
    accounts.set_plan(db, account.id, Plan(3, Period.WEEK))
    publish_blog(internet)
    capped = scan()
    base = f"/sites/{capped.site.id}"
    banner = (await owner.get(base)).texts(".banner.warn")[0]
    assert "Found 4 Checked this week 3 Carried over 1" in banner
    assert "The quota resets in" in banner
    assert "Checks used 3 Remaining 0 Carried over 1" in (await owner.get("/account")).text
    refused = await owner.press(f"{base}/links/{capped.links[STOVE]['id']}", "Recheck now")
    assert "used up" in refused.texts(".toast.refused")[0]
    assert "plan" not in (await stranger.get(f"/share/{share(db, capped.site)}")).text


async def test_a_recheck_does_not_queue_behind_a_scan(owner, blog, base):
    await owner.press(base, "Scan now")
    page = await owner.press(f"{base}/links/{blog.links[STOVE]['id']}", "Recheck now")
    assert "Recheck queued" in page.text
    assert "1 recheck under way" in (await owner.get(base)).text


@pytest.mark.both_databases
async def test_pages_are_listed_by_how_they_went(owner, base):
    failed = await owner.get(f"{base}/pages?view=failed")
    assert failed.texts("td .title") == ["/down/"]
    assert "Attempt 3 HTTP 503" in (await owner.get(failed.href("/down/"))).text
    assert [row["url"] for row in (await owner.get(failed.href("CSV"))).rows] == [f"{SITE}/down/"]


async def test_jobs_are_filtered_and_cancelled(owner, base):
    await owner.press(base, "Scan now")
    assert (await owner.get("/jobs")).texts("td .badge") == ["Queued", "Completed"]
    assert (await owner.get("/jobs?status=completed")).texts("td .badge") == ["Completed"]
    assert (await owner.press("/jobs", "Cancel")).texts("td .badge") == ["Cancelled", "Completed"]


@pytest.mark.parametrize(("problems", "top"), [(0, 2), (3, 4), (10, 10), (104, 120), (4_321, 4_400)])
def test_the_chart_ends_on_a_round_number(problems, top):
    assert chart_of([Counted(datetime.now(UTC), {"broken": problems})]).top == top


def test_one_scan_is_no_trend():
    assert trend_of([Counted(datetime.now(UTC), {"broken": 1})]) is None


async def test_other_quick_work_is_not_called_a_recheck(db, owner, blog, base):
    start_suggesting(db, blog.site)
    assert "1 job under way" in (await owner.get(base)).text
