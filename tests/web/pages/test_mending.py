"""From a problem's places to its fix, as the pages show it."""

from datetime import timedelta
from html import escape

import pytest
import sqlalchemy as sa

from brokenly.model.plans import Plan
from brokenly.model.schedule import Period
from brokenly.service.actions import links as acting
from brokenly.service.actions import sites, subscribers
from brokenly.service.actions.jobs import start_carry_over
from brokenly.service.notifications import digests
from brokenly.store.accounts import accounts
from brokenly.store.scanning import jobs, ledger, retirement
from brokenly.store.tables.links import LINKS
from brokenly.store.tables.mail import Channel, Message
from tests.support import markup
from tests.support.internet import SITE, Reply, redirect

SHOP = "https://www.gear-shop.com/products/"
DEAD, GOOD, MENU, ALSO_DEAD = (
    markup.awin(SHOP + name, n) for n, name in enumerate(("dead", "good", "menu", "also"))
)


def anchor(url, text):
    return f'<a href="{escape(url)}">{text}</a>'


def publish(internet, tent=DEAD, menu=MENU):
    """Four posts and a homepage that repeats the first, all with a menu."""
    body = markup.PROSE + anchor(tent, "the Ridge tent") + anchor(tent, "Check its price")
    bodies = {"/tents/": ("Палатки", body), "/": ("Home", body)}
    bodies |= {f"/post-{n}/": (f"Notes {n}", markup.PROSE) for n in range(3)}
    nav = f"<nav>{anchor(menu, 'Our shop')}</nav>"
    internet.publish(
        {path: markup.page(title, f"{nav}<main>{text}</main>") for path, (title, text) in bodies.items()}
    )
    internet.routes[SHOP + "good"] = markup.product()


@pytest.fixture
def site(internet, scan):
    publish(internet)
    return scan().site


@pytest.fixture
def rescan(db, site, scan):
    def run(path):
        job = acting.rescan_job(db, site, path)
        job.options["host_delay"] = 0
        return scan.run(jobs.take_job(db, job))

    return run


@pytest.mark.both_databases
async def test_a_menu_is_one_task_and_a_copy_is_none(owner, site):
    page = await owner.get(f"/sites/{site.id}/links?view=post")
    assert [title.split(" (")[0] for title in page.texts("section h2")] == ["On every page", "Палатки"]
    assert page.texts("section td.w-wide") == ["“Our shop”", "“the Ridge tent” “Check its price”"]
    assert "2 places" in (await owner.get(f"/sites/{site.id}/audit")).text
    assert [row["title"] for row in (await owner.get(page.href("CSV"))).rows] == [
        "On every page",
        *["Палатки"] * 2,
    ]


@pytest.mark.both_databases
async def test_a_rescan_confirms_a_fix_wherever_the_link_was_shown(
    db, settings, owner, site, internet, rescan
):
    dead_id = (await owner.get(f"/sites/{site.id}/links?q=ridge")).href("the Ridge tent")
    publish(internet, tent=GOOD, menu=GOOD + "&clickref=menu")
    rescanned = rescan("/tents/")
    assert (set(rescanned.statuses.values()), rescanned.job.links_checked) == ({"healthy"}, 1)
    assert "2 links fixed" in digests.preview(db, settings, site).subject
    assert "2 fewer" in (await owner.get("/")).text
    page = await owner.get(dead_id)
    assert "Fixed" in page.texts(".verdict")[0] and "Replaced by awin1.com" in page.text
    assert "Replace the link" not in page.text
    assert len(names := (await owner.get(f"/sites/{site.id}/fixed")).texts(".rows .title")) == 2
    assert "Our shop" in names


async def test_a_replacement_is_no_fix_until_it_is_seen_to_work(
    db, settings, account, owner, site, internet, rescan
):
    publish(internet, tent=ALSO_DEAD)
    rescan("/tents/")
    accounts.set_plan(db, account.id, Plan(0, Period.DAY))
    publish(internet, tent=GOOD, menu=GOOD)
    rescan("/tents/")
    assert "fixed" not in digests.preview(db, settings, site).text
    assert "No problem found so far" in (await owner.get(f"/sites/{site.id}/links?view=post")).text
    accounts.set_plan(db, account.id, Plan())
    acting.rescan_post(db, site, "/tents/")
    assert (await owner.get(f"/sites/{site.id}/links?view=post")).html.css("#results[data-busy]")
    rescan("/tents/")
    assert "2 links fixed" in digests.preview(db, settings, site).subject


@pytest.mark.parametrize(("leaves", "fixed"), [("deleted", True), ("unlisted", False), ("excluded", False)])
def test_a_post_that_is_no_longer_read_is_a_fix_only_if_it_is_gone(
    db, settings, internet, scan, leaves, fixed
):
    others = {f"/post-{n}/": markup.post([], f"Notes {n}") for n in range(6)}
    internet.publish(others | {"/tents/": [DEAD]})
    site = scan().site
    if leaves == "excluded":
        sites.set_options(db, site, {"exclude": ["/tents/"]})
    else:
        internet.publish(others)
    if leaves == "deleted":
        del internet.routes[f"{SITE}/tents/"]
    assert not scan().links
    assert ("1 link fixed" in digests.preview(db, settings, site).subject) is fixed


@pytest.mark.both_databases
def test_spellings_share_one_check_and_stale_ones_are_pruned(db, account, internet, scan, monkeypatch):
    def rows():
        with db.read() as session:
            return session.scalar(sa.select(sa.func.count()).select_from(LINKS))

    internet.routes[SHOP + "good"] = markup.product()
    for week in range(3):
        internet.publish({f"/post-{n}/": [f"{GOOD}&clickref={week}-{n}"] for n in range(5)})
        assert list(scan().statuses.values()) == ["healthy"] * 5
    assert (len(internet.asked(SHOP)), ledger.usage(db, account.id).used, rows()) == (3, 3, 5)
    internet.publish({f"/post-{n}/": [] for n in range(5)})
    monkeypatch.setattr(retirement, "RETIRED_KEPT", timedelta(0))
    scan()
    assert rows() == 0


@pytest.mark.both_databases
async def test_a_dead_cloak_keeps_its_products_name_and_can_be_searched_for(owner, internet, scan):
    product = "https://xn--80aairftm.example/%D1%87%D0%B0%D0%B9%D0%BD%D0%B8%D0%BA"
    internet.routes |= {f"{SITE}/go/kettle": redirect(markup.awin(product)), product: markup.product()}
    internet.publish({"/tea/": markup.post([f"{SITE}/go/kettle"], "Чай в походе"), "/other/": [DEAD]})
    scan()
    internet.routes[product] = Reply(404)
    base = f"/sites/{scan().site.id}/links"
    for words in ("stove", "ЧАЙ В", "чайник", "магазин.example", "/go/ket"):
        page = await owner.get(f"{base}?q={words}")
        assert (page.texts("td .title"), page.texts(".route")) == (
            ["Stove"],
            ["/go/kettle → магазин.example/чайник"],
        )
    assert "Change its target" in page.text and "Replace the link" not in page.text


async def test_ignored_links_leave_the_to_do_list_and_the_figures_still_agree(
    db, settings, owner, site, scan
):
    await owner.press(f"/sites/{site.id}/links/{scan().links[MENU]['id']}", "Ignore")
    assert "On every page" not in (await owner.get(f"/sites/{site.id}/links?view=post")).text
    assert "Problems 2 1 ignored or snoozed" in (await owner.get(f"/sites/{site.id}")).text
    assert "2 problems (1 ignored or snoozed)" in digests.preview(db, settings, site).text


async def test_a_partial_scan_gives_no_all_clear(db, settings, owner, internet, scan, command):
    internet.routes[SHOP + "good"] = markup.product()
    paid = markup.page("Tents", f'{markup.PROSE}<a rel="sponsored" href="{escape(GOOD)}">Buy</a>')
    internet.publish({"/tents/": paid} | {f"/post-{n}/": Reply(503) for n in range(9)})
    site, gap = scan().site, "9 of 10 pages could not be read."
    for path in ("/", *(f"/sites/{site.id}{page}" for page in ("", "/audit", "/links?view=post"))):
        page = await owner.get(path)
        assert gap in page.text, path
        assert not any(words in page.text for words in ("None found", "No warnings", "nothing to replace"))
    assert gap in digests.preview(db, settings, site).text
    assert gap in command("site", "list").stdout and gap in command("site", "report", SITE).stdout


async def test_a_failed_rescan_is_failed_everywhere_until_a_later_job(owner, site, internet, scan, rescan):
    details = (await owner.get(f"/sites/{site.id}/pages")).href("/tents/")
    internet.routes[f"{SITE}/tents/"] = Reply(503)
    rescan("/tents/")
    assert (await owner.get("/jobs")).texts("tbody .badge")[0] == "Failed"
    assert "Rescan failed" in (await owner.get(f"/sites/{site.id}")).text
    assert "HTTP 503" in (await owner.get(details)).text
    assert "Failed (1)" in (await owner.get(f"/sites/{site.id}/pages")).text
    publish(internet)
    scan()
    assert "Rescan failed" not in (await owner.get(f"/sites/{site.id}")).text


async def test_pages_that_seem_gone_can_be_confirmed(db, owner, site, internet, scan):
    sites.set_schedule(db, site, sites.DEFAULT_INTERVAL)
    internet.routes |= {
        f"{SITE}{path}": Reply(404) for path in ("/", "/tents/", "/post-0/", "/post-1/", "/post-2/")
    }
    assert len(scan().links) == 2
    page = await owner.get(f"/sites/{site.id}")
    assert (
        "It will be tried again in 2 hours" in page.text and len(page.html.css(".chart rect.problems")) == 1
    )
    await owner.press(page.path, "Those pages are really gone")
    assert scan.run(jobs.active_jobs(db)[0]).job.status == "completed"


async def test_carry_over_has_one_figure_and_ends_everywhere(db, account, owner, internet, scan, command):
    publish(internet)
    accounts.set_plan(db, account.id, Plan(1, Period.DAY))
    site = scan().site
    for path in (f"/sites/{site.id}", "/account"):
        assert "Carried over 1" in (await owner.get(path)).text
    accounts.set_plan(db, account.id, Plan(9, Period.DAY))
    start_carry_over(db, site)
    scan.run(jobs.active_jobs(db)[0])
    assert (
        "arried over"
        not in (await owner.get(f"/sites/{site.id}")).text + command("site", "report", SITE).stdout
    )


async def test_a_webhooks_error_stands_by_its_field_until_a_test_gets_through(
    settings, db, owner, site, internet
):
    hook, path = "https://hooks.example/s3cret", f"/sites/{site.id}/settings"
    subscribers.set_alert_settings(db, settings, site, False, False, {Channel.WEBHOOK: hook})
    with db.write() as session:
        about = {"account_id": site.account_id, "site_id": site.id, "channel": Channel.WEBHOOK}
        session.add(Message(**about, target=hook, body="{}", last_error="It answered HTTP 500."))
    assert (await owner.get(path)).texts("#webhook_url-error") == ["It answered HTTP 500."]
    assert "HTTP 404" in (await owner.press(path, "Test")).texts("#webhook_url-error")[0]
    internet.routes[hook] = "ok"
    assert not (await owner.press(path, "Test")).texts("#webhook_url-error")
    assert b'"event":"test"' in internet.requests[-1].body


async def test_a_replacement_that_is_blocked_is_named_until_it_works(owner, site, internet, scan):
    dead = (await owner.get(f"/sites/{site.id}/links?q=ridge")).href("the Ridge tent")
    publish(internet, tent=GOOD)
    internet.routes[SHOP + "good"] = Reply(403)
    for _ in range(2):
        scan()
        [verdict] = (await owner.get(dead)).texts(".verdict")
        assert "Replaced by awin1.com" in verdict and "Blocked" in verdict and "Fixed" not in verdict
    publish(internet, tent=GOOD)
    scan()
    [verdict] = (await owner.get(dead)).texts(".verdict")
    assert "Fixed" in verdict and "no fix" not in verdict
