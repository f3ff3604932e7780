"""A site over several scans: what an outage may not take away, and what an edit may."""

import gzip
import itertools
import json
from datetime import timedelta

import pytest
import sqlalchemy as sa

from brokenly.model.jobs import JobStatus
from brokenly.pipeline.sources import reading
from brokenly.pipeline.sources.website import expand
from brokenly.service.actions.jobs import start_scan
from brokenly.service.actions.links import rescan_job
from brokenly.store.database import StoreUnavailable, run
from brokenly.store.scanning import held_pages, jobs
from brokenly.store.tables.columns import now
from brokenly.store.tables.jobs import HELD_PAGES
from brokenly.store.tables.sites import PAGE, PAGES, SITES
from tests.support import markup
from tests.support.api import client_for, data, mounted
from tests.support.internet import SITE, Reply, redirect

POSTS = 5
WORDS = ("ridge", "valley", "glacier", "forest", "desert", "harbour", "meadow", "canyon")
SIDEBAR = '<div class="side">' + "".join(
    f"<p>Our {word} newsletter comes on Fridays.</p>" * 9 for word in WORDS
)


def themed(title, body, side=SIDEBAR):
    """A heavy theme that marks nothing as the page's own."""
    menu = '<div><a href="/">Home</a></div>'
    return (
        f"<html><title>{title}</title><body>{menu}<div><h1>{title}</h1>{body}</div>{side}</div></body></html>"
    )


def prose(n, verb="carried"):
    return "".join(
        f"<p>We {verb} it over the {WORDS[n]} and the {w}, in wind and in rain.</p>" for w in WORDS * 2
    )


def buy(n):
    return f'<a href="{markup.amazon_link(n)}">Buy</a>'


def post(n, side=SIDEBAR):
    return themed(f"Review {n}", prose(n) + buy(n), side)


def address(n):
    return f"{SITE}/post-{n}/"


def stored(db):
    with db.read() as session:
        return set(run(session, sa.select(PAGE.url, PAGE.title, PAGE.etag)))


def change(db, statement):
    with db.write() as session:
        run(session, statement)


@pytest.fixture
def blog(internet, scan):
    """After its first scan."""
    internet.routes |= {markup.amazon_page(n): markup.amazon() for n in range(20)}
    internet.routes[f"{SITE}/anmelden"] = themed("Anmelden", '<form><input type="password"></form>')
    internet.publish({f"/post-{n}/": Reply(200, post(n), {"etag": '"first"'}) for n in range(POSTS)})
    return scan()


OUTAGES = {
    "dies half way": lambda n: (
        post(n).partition('<a href="https')[0]
        + '<div class="wp-die-message"><p>Kritischer Fehler.</p></div></body></html>'
    ),
    "error text": lambda n: f"<br><b>Fatal error</b>: in /var/www/x.php on line {n}",
    "plain text": lambda n: Reply(200, "Erreur de connexion", {"content-type": "text/plain"}),
    "holding page": lambda n: markup.page("メンテナンス中", "<p>しばらくお待ちください。</p>"),
    "in the theme": lambda n: Reply(200, themed(f"Review {n}", "<p>Palaamme pian.</p>"), {"etag": '"down"'}),
    "wordy wall": lambda n: markup.page(
        "Vérification", f"<p>Votre navigateur est vérifié. ID {n}f3.</p>" * 40
    ),
    "empty shell": lambda n: f'<html><title>Review {n}</title><body><div id="app"></div></body></html>',
    "no closing tag": lambda n: post(n).partition('<a href="https')[0],
    "cut gzip": lambda n: Reply(200, gzip.compress(post(n).encode(), 0)[:900], {"content-encoding": "gzip"}),
    "sign-in on the site": lambda n: redirect("/anmelden"),
    "sign-in elsewhere": lambda n: redirect(f"https://id.example.net/start?zurueck=/post-{n}/", 301),
    "503": lambda n: Reply(503),
}
REMOVALS = {
    "404": lambda n: Reply(404, markup.page("Not Found")),
    "410": lambda n: Reply(410),
    "to the homepage": lambda n: redirect("/", 301),
}


@pytest.mark.parametrize("kind", OUTAGES | REMOVALS)
def test_an_outage_fails_the_scan_and_changes_nothing(kind, blog, internet, scan, db):
    before = stored(db)
    internet.routes |= {address(n): (OUTAGES | REMOVALS)[kind](n) for n in range(POSTS)}
    down = scan()
    assert down.job.status is JobStatus.FAILED
    assert f"every link was kept. {address(0)}: " in down.job.error
    assert down.job.can_confirm_gone == (kind not in ("503", "cut gzip"))
    assert (down.statuses, down.site.counts, stored(db)) == (blog.statuses, blog.site.counts, before)


@pytest.mark.parametrize("elsewhere", [False, True])
def test_one_page_in_place_of_all_is_an_outage_though_it_shares_their_text(elsewhere, internet, scan):
    internet.publish({f"/post-{n}/": markup.post([markup.amazon_link(n)], f"No. {n}") for n in range(POSTS)})
    before, parked = scan(), "https://www.parking-lot.com/for-sale"
    internet.routes[parked] = markup.page("Zu verkaufen")
    everything = [
        *map(address, range(POSTS)),
        *(SITE + path for path in ("/", "/robots.txt", "/sitemap.xml")),
    ]
    internet.routes |= dict.fromkeys(
        everything, redirect(parked, 301) if elsewhere else internet.routes[parked]
    )
    down = scan()
    assert (down.job.status, down.statuses) == (JobStatus.FAILED, before.statuses)


@pytest.mark.parametrize("kind", OUTAGES)
def test_one_post_that_is_not_itself_keeps_its_links(kind, blog, internet, scan, db):
    before = stored(db)
    internet.routes[address(2)] = OUTAGES[kind](2)
    down = scan()
    assert (down.job.status, down.job.coverage_gap()) == (
        JobStatus.COMPLETED,
        "1 of 5 pages could not be read.",
    )
    assert (down.statuses, stored(db)) == (blog.statuses, before)


@pytest.mark.parametrize("posts", [1, POSTS])
@pytest.mark.parametrize("kind", ["error text", "holding page", "empty shell", "no closing tag"])
def test_pages_stored_with_no_outline_are_protected_too(kind, posts, blog, internet, scan, db):
    change(db, PAGES.update().values(outline=None))
    internet.routes |= {address(n): OUTAGES[kind](n) for n in range(posts)}
    down = scan()
    assert (down.statuses, down.job.unread_tasks) == (blog.statuses, posts)


EDITS = {
    "links taken out": (lambda n: themed(f"Review {n}", prose(n)), []),
    "retitled": (lambda n: themed(f"Best {WORDS[n]} gear", prose(n) + buy(n + 10)), range(10, 15)),
    "rewritten": (lambda n: themed(f"On the {WORDS[n]}", prose(n, "dragged")), []),
    "new theme": (lambda n: markup.page(f"Review {n} | Camp", f"<main>{prose(n)}</main>"), []),
}


@pytest.mark.parametrize("outlined", [True, False])
@pytest.mark.parametrize("kind", EDITS)
def test_an_edit_of_every_post_goes_through(kind, outlined, blog, internet, scan, db):
    edit, left = EDITS[kind]
    if not outlined:
        change(db, PAGES.update().values(outline=None))
    internet.routes |= {address(n): edit(n) for n in range(POSTS)}
    edited = scan()
    assert edited.job.coverage_gap() is None
    assert edited.statuses == {markup.amazon_link(n): "healthy" for n in left}


@pytest.mark.parametrize("kind", REMOVALS)
def test_a_few_posts_may_be_deleted(kind, blog, internet, scan):
    internet.routes |= {address(n): REMOVALS[kind](n) for n in range(2)}
    after = scan()
    assert (len(after.links), bool(after.job.coverage_gap())) == (3, False)


@pytest.mark.parametrize("listed", ["old", "new"])
@pytest.mark.both_databases
def test_permalinks_may_change(listed, blog, internet, scan, db):
    internet.routes |= {address(n): redirect(f"/reviews/{n}/", 301) for n in range(POSTS)}
    internet.routes |= {f"{SITE}/reviews/{n}/": post(n) for n in range(POSTS)}
    if listed == "new":
        internet.publish({f"/reviews/{n}/": post(n) for n in range(POSTS)})
    moved = scan()
    assert (moved.statuses, moved.job.coverage_gap()) == (blog.statuses, None)
    assert {url for url, _, _ in stored(db)} == {f"{SITE}/reviews/{n}/" for n in range(POSTS)}


@pytest.mark.both_databases
def test_paths_left_out_once_are_kept_and_those_in_the_settings_go(blog, scan, db):
    paths = [f"/post-{n}/" for n in range(4)]
    once = scan(exclude=paths)
    assert (len(once.links), once.job.coverage_gap()) == (5, "Only part of the site was asked for.")
    change(db, SITES.update().values(options={"exclude": paths}))
    for_good = scan()
    assert (len(for_good.links), for_good.job.coverage_gap()) == (1, None)


@pytest.mark.both_databases
def test_a_shrunken_sitemap_hides_nothing_for_a_week(blog, internet, scan, db):
    internet.routes[f"{SITE}/sitemap.xml"] = markup.urlset([address(0)])
    shrunken = scan()
    assert (shrunken.statuses, bool(shrunken.job.coverage_gap())) == (blog.statuses, True)
    change(db, SITES.update().values(unlisted_since=shrunken.site.unlisted_since - timedelta(days=7)))
    later = scan()
    assert (len(later.links), bool(later.job.coverage_gap()), later.site.unlisted_since) == (1, False, None)


def test_an_empty_sitemap_retires_nothing(blog, internet, scan):
    internet.routes[f"{SITE}/sitemap.xml"] = markup.urlset([])
    assert scan().statuses == blog.statuses


def test_a_doubted_page_does_not_take_along_those_that_only_it_links_to(internet, scan):
    internet.routes |= {address(n): post(n) for n in range(POSTS)}
    internet.routes[f"{SITE}/"] = themed(
        "Camp", "".join(f'<a href="{address(n)}">More</a>' for n in range(4))
    )
    internet.routes[address(3)] = themed("Review 3", f'{prose(3)}<a href="{address(4)}">Next</a>')
    before = scan()
    internet.routes[address(3)] = OUTAGES["holding page"](3)
    assert markup.amazon_link(4) in before.links
    assert scan().statuses == before.statuses


def test_a_post_that_really_became_tiny_is_believed_in_the_end(blog, internet, scan):
    internet.routes[address(2)] = themed("Review 2", "<p>Withdrawn.</p>")
    assert [len(scan().links) for _ in range(3)] == [5, 5, 4]


@pytest.mark.both_databases
def test_a_week_settles_one_page_but_not_a_site_that_is_down(blog, internet, scan, db):
    change(db, PAGES.update().values(doubted_since=now() - timedelta(days=8)))
    internet.routes |= {address(n): OUTAGES["holding page"](n) for n in range(POSTS)}
    assert len(scan().links) == 5
    internet.routes |= {address(n): post(n) for n in range(1, POSTS)}
    assert len(scan().links) == 4


@pytest.mark.parametrize(("kind", "left"), [("404", 0), ("in the theme", 0), ("503", 5)])
@pytest.mark.both_databases
def test_the_owner_can_confirm_that_pages_are_gone(kind, left, blog, internet, scan, db):
    internet.routes |= {address(n): (OUTAGES | REMOVALS)[kind](n) for n in range(POSTS)}
    confirmed = scan.run(start_scan(db, blog.site, confirm_gone=True)[0])
    assert (len(confirmed.links), confirmed.job.status is JobStatus.FAILED) == (left, left > 0)


@pytest.mark.parametrize(
    "kind",
    ["error text", "holding page", "wordy wall", "sign-in on the site", "sign-in elsewhere", "plain text"],
)
@pytest.mark.both_databases
def test_a_first_scan_that_meets_a_wall_fails(kind, internet, scan, db):
    internet.routes[f"{SITE}/anmelden"] = themed("Anmelden", '<form><input type="password"></form>', "")
    wall = markup.page("Un instant", "") if kind == "holding page" else None
    internet.publish({f"/post-{n}/": wall or OUTAGES[kind](n) for n in range(POSTS)})
    first = scan()
    assert (first.job.status, first.job.can_confirm_gone, stored(db)) == (JobStatus.FAILED, False, set())


def test_a_new_sub_id_at_every_load_is_not_held_back(internet, scan, monkeypatch):
    loads = itertools.count()
    link = markup.awin("https://shop.example/stove")
    internet.publish({"/post/": lambda _: markup.post([f"{link}&clickref={next(loads)}"])})
    scan()
    monkeypatch.setattr(held_pages, "judge_read", None)
    assert list(scan().links) == [f"{link}&clickref=1"]


@pytest.mark.parametrize("step", ["commonplace", "hold_unseen", "apply_some"])
@pytest.mark.parametrize("then", ["resumed", "cancelled"])
@pytest.mark.both_databases
def test_held_losses_survive_an_interruption(step, then, blog, internet, scan, db, monkeypatch):
    def interrupt(*_):
        raise StoreUnavailable("Gone away.")

    internet.routes |= {address(0): themed("Review 0", prose(0)), address(1): OUTAGES["in the theme"](1)}
    job, _ = start_scan(db, blog.site, {"host_delay": 0})
    with monkeypatch.context() as patch, pytest.raises(StoreUnavailable):
        patch.setattr(held_pages, step, interrupt)
        scan.run(job)
    change(db, sa.text("UPDATE job SET runner = NULL"))
    if then == "resumed":
        internet.requests.clear()
        assert set(scan.run(job).links) == {markup.amazon_link(n) for n in range(1, POSTS)}
        assert not internet.asked("/post-")
    else:
        assert jobs.cancel_job(db, job.id).coverage_gap() == "The scan was stopped early."
        assert scan.run(job).statuses == blog.statuses
        internet.routes[address(0)] = post(0)
        assert scan().statuses == blog.statuses
    with db.read() as session:
        assert not run(session, HELD_PAGES.select()).all()


@pytest.mark.parametrize("kind", ["503", "in the theme", "404"])
def test_a_rescan_that_cannot_read_its_post_fails(kind, blog, internet, scan, db):
    internet.routes[address(2)] = (OUTAGES | REMOVALS)[kind](2)
    after = scan.run(jobs.take_job(db, rescan_job(db, blog.site, address(2))))
    assert (after.job.status, after.statuses) == (JobStatus.FAILED, blog.statuses)
    assert after.job.error.startswith(f"Cannot read {address(2)}: ")


@pytest.mark.both_databases
def test_a_rescan_can_read_other_pages_again(blog, internet, scan, db, monkeypatch):
    read_again = reading._read_again
    others = [address(n) for n in (1, 2, 3)]
    monkeypatch.setattr(reading, "_read_again", lambda run, source, _: read_again(run, source, others))
    internet.routes |= {address(n): themed(f"Review {n}", prose(n)) for n in (0, 1)}
    internet.routes |= {address(2): Reply(404), address(3): OUTAGES["error text"](3)}
    after = scan.run(jobs.take_job(db, rescan_job(db, blog.site, address(0))))
    assert after.job.status is JobStatus.COMPLETED
    assert set(after.links) == {markup.amazon_link(n) for n in (2, 3, 4)}


def test_the_command_fails_until_the_loss_is_confirmed(blog, internet, command):
    internet.routes |= {address(n): Reply(404) for n in range(POSTS)}
    refused = command("scan", SITE)
    assert (refused.returncode, "--confirm-gone" in refused.stderr) == (2, True)
    confirmed = command("scan", SITE, "--confirm-gone", "--format", "json")
    assert (confirmed.returncode, json.loads(confirmed.stdout)["links"]) == (0, [])


def test_the_api_offers_and_takes_the_confirmation(blog, internet, scan, db, settings, account):
    api = client_for(mounted(db, settings), db, account)
    internet.routes |= {address(n): Reply(404) for n in range(POSTS)}
    failed = data(api.get(f"/jobs/{scan().job.id}"))
    assert (failed["can_confirm_gone"], failed["coverage_gap"]) == (True, "The scan failed.")
    asked = data(api.post("/jobs", json={"domain": SITE, "confirm_gone": True}), 201)
    assert scan.run(jobs.get_job(db, account.id, asked["id"])).links == {}


def test_sitemaps_share_one_cap_on_what_they_inflate_to(blog, internet, scan, monkeypatch):
    monkeypatch.setattr(expand, "MAX_ALL_SITEMAP_BYTES", 1 << 20)
    bombs = [f"{SITE}/part-{n}.xml.gz" for n in range(30)]
    internet.routes |= dict.fromkeys(bombs, gzip.compress(b"<urlset>" + b"<a/>   " * 100_000 + b"</urlset>"))
    internet.routes[f"{SITE}/sitemap.xml"] = markup.index(bombs)
    capped = scan()
    assert (capped.statuses, capped.job.coverage_gap()) == (
        blog.statuses,
        "The sitemap could not be read in full.",
    )
    assert len(internet.asked("/part-")) < len(bombs)


@pytest.mark.parametrize(
    ("text", "status"), [(markup.PROSE * 2, "completed"), ("<p>Back soon.</p>", "failed")]
)
def test_a_first_scan_of_one_page_at_every_address_is_no_all_clear(scan, internet, text, status):
    class Everywhere(dict):
        def get(self, url, default=None):
            return super().get(url, markup.page("Hello", f'<a href="/">Home</a>{text}'))

    internet.routes = Everywhere({f"{SITE}/sitemap.xml": markup.urlset([f"{SITE}/a/", f"{SITE}/b/"])})
    job = scan().job
    assert job.status == status and job.coverage_gap()


def test_lists_of_posts_that_have_turned_over_are_not_taken_for_a_notice(internet, scan):
    def publish(latest):
        lists = {f"/{name}/": themed(name, prose(latest)) for name in ("latest", "tents")}
        internet.publish(lists | {f"/post-{n}/": post(n) for n in range(POSTS)})

    publish(6)
    scan()
    publish(7)
    assert scan().job.failed_tasks == 0
