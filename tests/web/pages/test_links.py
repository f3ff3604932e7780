import pytest

from brokenly.store.scanning import jobs
from tests.support import markup
from tests.support.internet import SITE, Reply
from tests.support.scanning import stock_shelf
from tests.support.visitor import GONE, SOLD_OUT, STOVE, WORKING

FILTERS = {
    "": {WORKING, SOLD_OUT, GONE, STOVE},
    "status=problems": {SOLD_OUT, GONE, STOVE},
    "status=out_of_stock": {SOLD_OUT},
    "network=awin": {STOVE},
    "shop=amazon.com&status=healthy": {WORKING},
    "q=STOVE-shop": {STOVE},
    "q=B0CAMP_": set(),
    "q=%25camp": set(),
    "q=%00'&network=%00": set(),
    "muted=yes": set(),
    "sort=url&warning=missing_sponsored&q=camp0001": {WORKING},
}


@pytest.mark.both_databases
async def test_a_filter_shows_and_exports_the_same_links(owner, blog, base):
    for query, urls in FILTERS.items():
        page = await owner.get(f"{base}/links?{query}")
        wanted = {f"{base}/links/{blog.links[url]['id']}" for url in urls}
        assert set(page.html.css("td a.title::attr(href)").getall()) == wanted, query
        assert {row["url"] for row in (await owner.get(page.href("CSV"))).rows} == urls, query


@pytest.mark.both_databases
async def test_links_are_grouped_by_post_and_by_shop(owner, base):
    posts = await owner.get(f"{base}/links?view=post")
    assert sorted(posts.texts("section header p")) == ["/stoves/ · 2 problems", "/tents/ · 2 problems"]
    assert len(posts.texts("td .title")) == len((await owner.get(posts.href("CSV"))).rows) == 4
    assert (
        len((await owner.get(f"{base}/links?view=post&status=all&q=camp0001&page=9")).texts("section")) == 2
    )
    one_post = await owner.get(f"{base}/links?view=post&post=1&status=all")
    assert len(one_post.texts("section")) == 1
    assert {*one_post.texts("td .title")} == {*(await owner.get(f"{base}/links?post=1")).texts("td .title")}
    shops = await owner.get(f"{base}/links?view=shop")
    rows = (await owner.get(shops.href("CSV"))).rows
    assert [(row["shop"], row["links"], row["problems"]) for row in rows] == [
        ("amazon.com", "3", "2"),
        ("stove-shop.com", "1", "1"),
    ]
    assert (await owner.get(shops.href("stove-shop.com"))).texts(".route") == [
        "awin1.com/… → stove-shop.com/stove"
    ]


async def test_a_closed_programme_reads_as_one_problem(owner, internet, scan):
    internet.publish({"/a/": [markup.awin(f"https://www.gone-shop.com/item-{n}") for n in range(3)]})
    (row,) = (await owner.get(f"/sites/{scan().site.id}/links?view=shop")).texts("tbody tr")
    assert "3 Broken Every link fails" in row
    assert "Every link fails" in (await owner.get(f"/sites/{scan().site.id}/links?view=shop&q=item-1")).text


async def test_paging_keeps_the_filter_and_stops_at_the_end(owner, internet, scan):
    stock_shelf(internet, 52)
    first = await owner.get(f"/sites/{scan().site.id}/links?status=healthy")
    second = await owner.get(first.href("Next"))
    assert "status=healthy" in first.href("Next")
    assert len({*first.texts(".route"), *second.texts(".route")}) == 52
    assert "51–52 of 52 links" in (await owner.get(f"{first.path}?page=999")).text


async def test_a_bad_query_names_its_parameter(owner, base):
    for query in (
        "status=odd",
        "sort=odd",
        "view=odd",
        "page=0",
        "page=²",
        f"post={'9' * 30}",
        f"q={'a' * 3000}",
    ):
        page = await owner.get(f"{base}/links?{query}")
        label = query.partition("=")[0].replace("q", "search").capitalize()
        assert (page.status, f"{label}: " in page.text) == (400, True)
    assert (await owner.get(f"{base}/links/{'9' * 5000}")).status == 404


async def test_ordinary_links_are_listed_apart(owner, base, scan):
    assert "Turn it on" in (await owner.get(f"{base}/links?kind=other")).text
    scan(all_links=True)
    assert (await owner.get(f"{base}/links?kind=other")).texts(".route") == ["campfire-blog.com/nowhere/"]
    assert "nowhere" not in (await owner.get(f"{base}/links")).text


@pytest.mark.both_databases
async def test_a_link_shows_its_advice_posts_hops_and_history(owner, blog, base):
    page = await owner.get(f"{base}/links/{blog.links[STOVE]['id']}")
    for shown in (
        blog.links[STOVE]["message"],
        "On 2 posts",
        "Tents",
        "“See the price”",
        "First seen",
        "noticed",
    ):
        assert shown in page.text
    assert page.texts(".hops .code")[-1] == "404"
    assert not page.html.css("a[href*=awin1]"), "a visit would be an affiliate click"


async def test_a_blocked_link_keeps_its_last_conclusive_status(owner, blog, base, internet, scan):
    internet.routes[markup.amazon_page(2)] = markup.AMAZON_ROBOT_CHECK
    scan()
    for tail in ("?status=unverified", f"/{blog.links[SOLD_OUT]['id']}"):
        assert "Last known: Out of Stock" in (await owner.get(f"{base}/links{tail}")).text


async def test_muting_leaves_the_verdict(owner, blog, base):
    path = f"{base}/links/{blog.links[STOVE]['id']}"
    assert "Snoozed until" in (await owner.press(path, "Snooze")).text
    assert "Snoozed until" not in (await owner.press(path, "Unmute")).text
    assert "Days: " in (await owner.press(path, "Snooze", days="soon")).texts(".toast")[0]
    assert (await owner.press(path, "Ignore")).texts(".verdict .badge") == ["Broken"]
    status = await owner.get(base)
    assert status.texts(".major strong")[2] == "3"
    assert "stove-shop.com/stove" not in status.texts("td .title")


async def test_rescanning_a_post_confirms_the_fix_or_says_why_not(db, owner, blog, base, internet, scan):
    path = f"{base}/links/{blog.links[GONE]['id']}"
    internet.routes[f"{SITE}/stoves/"] = Reply(500)
    assert "Rescan queued" in (await owner.press(path, "Rescan this post")).text
    scan.run(jobs.active_jobs(db)[0])
    assert "Rescan failed" in (await owner.get(path)).text
    internet.routes[f"{SITE}/stoves/"] = markup.post([WORKING])
    await owner.press(path, "Rescan this post")
    scan.run(jobs.active_jobs(db)[0])
    page = await owner.get(path)
    assert ("no longer on any post" in page.text, "failed" in page.text) == (True, False)


@pytest.mark.both_databases
async def test_the_owner_corrects_their_ids(owner, base):
    foreign = f"{base}/links?warning=foreign_tag"
    assert (await owner.get(f"{base}/ids")).value("[name=own][checked]") == "campfire-20"
    await owner.press(f"{base}/ids", "Save", own=None, more="mine-20, other-20")
    assert len((await owner.get(foreign)).texts("td .title")) == 3
    assert (await owner.get(f"{base}/audit")).href("3 links") == foreign
    await owner.press(f"{base}/ids", "Learn them again")
    assert "No links match" in (await owner.get(foreign)).text


async def test_crawled_text_stays_text(owner, internet, scan):
    text = "&lt;img src=x&gt;\u202e"
    internet.routes[markup.amazon_page(3)] = Reply(302, headers={"location": "javascript:alert(1)"})
    internet.publish({"/a/": markup.page(text, f'{markup.PROSE}<a href="{GONE}">{text}</a>')})
    scanned = scan()
    for tail in ("/links", "/links?view=post&status=all", f"/links/{scanned.links[GONE]['id']}"):
        page = await owner.get(f"/sites/{scanned.site.id}{tail}")
        assert "<img src=x>" in page.text
        assert "\u202e" not in page.text
        assert not page.html.css("main img, a[href^=javascript]")


@pytest.mark.both_databases
async def test_a_place_with_very_many_problems_shows_some_and_counts_all(owner, base, monkeypatch):
    monkeypatch.setattr("brokenly.store.queries.places.LINKS_SHOWN", 1)
    posts = await owner.get(f"{base}/links?view=post")
    assert sorted(posts.texts("section header p")) == ["/stoves/ · 2 problems", "/tents/ · 2 problems"]
    assert len(posts.texts("section tbody tr")) == 2
    assert "See all 2" in posts.text


async def test_a_links_page_explains_itself_with_no_code(owner, base, blog):
    for link in blog.links.values():
        assert link["reason"] not in (await owner.get(f"{base}/links/{link['id']}")).texts(".facts dd")
