"""The Fix tab on a site with no connection."""

import asyncio

import pytest

from brokenly.pipeline.run import WorkerContext
from brokenly.service.actions.sites import share
from brokenly.service.workers.background import in_background
from brokenly.service.workers.runner import run_jobs
from tests.support import markup
from tests.support.visitor import GONE, STOVE, Page, publish_blog
from tests.support.workbooks import workbook

NEW_STOVE = "https://www.stove-shop.com/stove-2"


@pytest.fixture
def finished(db, settings, internet, owner, blog):
    """Waits for a preview's job."""
    internet.routes[NEW_STOVE] = markup.product()

    async def wait(page):
        async with asyncio.timeout(60):
            while page.html.css("[data-busy]"):
                await asyncio.sleep(0.05)
                page = await owner.get(page.path)
        return page

    with in_background(run_jobs(WorkerContext(db, settings))):
        yield wait


def fields(page):
    return page.html.css("[inputmode=url]::attr(name)").getall()


def to_paste(page):
    return set(page.html.css("input[readonly]::attr(value)").getall())


@pytest.mark.both_databases
async def test_each_problem_is_one_row_the_costliest_first(internet, scan, owner):
    publish_blog(internet)
    internet.publish(
        {
            f"/{n}/": markup.post([f"{GONE}&ascsubtag={n}", STOVE][: 2 if n < 2 else 1], f"Post {n}")
            for n in range(5)
        }
    )
    page = await owner.get(f"/sites/{scan().site.id}/fix")
    first, second = page.texts(".problems .about")
    assert "4 other spellings" in first and "and 2 more posts" in first
    assert "stove-shop.com" in second and "Post 0" in second and "Post 1" in second


async def test_a_preview_gives_the_address_to_copy_and_can_be_changed(owner, base, finished):
    stove, other, _ = fields(await owner.get(f"{base}/fix"))
    typed = {stove: NEW_STOVE, "unlink": other[4:]}
    page = await finished(await owner.press(f"{base}/fix", "Preview changes", **typed))
    assert to_paste(page) == {markup.awin(NEW_STOVE)}
    assert "Apply changes" not in page.text
    again = await owner.get(page.href("Go back"))
    assert (again.value(f"[name={stove}]"), again.value("[name=unlink][checked]")) == (NEW_STOVE, other[4:])
    assert "Discarded" in (await owner.press(page.path, "Discard")).text
    assert (await owner.get(page.path)).status == 404


@pytest.mark.parametrize(
    ("slip", "unlink", "cause"), [("<b>tent", False, "not a web address"), (NEW_STOVE, True, "not both")]
)
async def test_a_slip_is_shown_beside_its_field_and_nothing_typed_is_lost(owner, base, slip, unlink, cause):
    first, second, third = fields(await owner.get(f"{base}/fix"))
    typed = {first: NEW_STOVE, second: slip, "ignore": third[4:], "unlink": second[4:] if unlink else None}
    page = await owner.press(f"{base}/fix", "Preview changes", **typed)
    assert page.status == 400 and [cause in text for text in page.texts(".remedy .refusal")] == [True]
    assert (page.value(f"[name={first}]"), page.value("[aria-invalid]")) == (NEW_STOVE, slip)
    assert page.value("[name=ignore][checked]") == third[4:]
    assert len(fields(await owner.get(f"{base}/fix"))) == 3


async def test_ignoring_takes_a_problem_off_the_list(owner, base):
    first, *rest = fields(await owner.get(f"{base}/fix"))
    assert "at least one" in (await owner.press(f"{base}/fix", "Preview changes")).texts(".refusal")[0]
    assert fields(await owner.press(f"{base}/fix", "Preview changes", ignore=first[4:])) == rest


async def test_a_links_page_leads_to_its_own_row(owner, base, blog):
    page = await owner.get(
        (await owner.get(f"{base}/links/{blog.links[STOVE]['id']}")).href("Replace or unlink")
    )
    assert ["stove-shop.com" in text for text in page.texts(".problems .about")] == [True]


async def test_the_export_comes_back_as_a_workbook(owner, base, finished):
    tab = await owner.get(f"{base}/fix")
    rows = (await owner.get(tab.href("Export the problems"))).rows

    async def upload():
        file = workbook(Problems=[list(rows[0]), *(list(row.values()) for row in rows)])
        sent = {"data": {"csrf": tab.value("[name=csrf]")}, "files": {"file": ("problems.xlsx", file)}}
        return Page(await owner.client.post(f"{base}/fix/import", **sent))

    assert "No row has anything" in (await upload()).texts("#import .refusal")[0]
    next(row for row in rows if row["url"] == STOVE)["replace_with"] = NEW_STOVE
    assert to_paste(await finished(await upload())) == {markup.awin(NEW_STOVE)}


async def test_a_shop_is_moved_from_the_view_by_shop(owner, base, finished):
    form = (await owner.get(f"{base}/links?view=shop")).href("Move")
    refused = await owner.press(form, "Preview the move", like=NEW_STOVE)
    assert "not an affiliate link" in refused.texts("#move .refusal")[0]
    like = "https://stoves.sjv.io/c/1/2/3?u=https%3A%2F%2Fwww.stove-shop.com%2F"
    assert to_paste(await finished(await owner.press(form, "Preview the move", like=like))) == {
        f"{like}stove"
    }


async def test_retagging_and_tidying_are_previewed(owner, base, finished, blog):
    old = blog.links[GONE]["publisher_id"]
    page = await finished(
        await owner.press(f"{base}/fix/bulk", "Preview retagging", old_id=old, new_id="new-20")
    )
    assert GONE.replace(old, "new-20") in to_paste(page)
    assert "Tidy the links" in (await finished(await owner.press(f"{base}/fix/bulk", "Preview tidying"))).text


async def test_a_share_link_offers_no_edit(db, blog, stranger):
    shared = f"/share/{share(db, blog.site)}"
    for tail in ("", "/links?view=shop", "/links?view=post", f"/links/{blog.links[STOVE]['id']}"):
        page = await stranger.get(shared + tail)
        assert not page.html.css("form[method=post], a[href*='/fix/'], a[href*='/fix?'], a[href$='/fix']"), (
            tail
        )
    for tail in ("/fix", "/fix/bulk", "/fix/batches", "/fix/batches/1"):
        assert (await stranger.get(shared + tail)).status == 404


async def test_a_mistyped_link_comes_with_its_correction(internet, scan, owner):
    internet.publish({"/tents/": markup.post([GONE.removeprefix("https://")], "Tents")})
    tab = f"/sites/{scan().site.id}/fix"
    assert (await owner.get(tab)).value("[inputmode=url]") == GONE
    assert "Making the preview" in (await owner.press(tab, "Preview changes")).text


@pytest.mark.both_databases
async def test_a_long_batch_is_paged_and_past_its_end_is_its_end(
    internet, scan, owner, db, settings, monkeypatch
):
    monkeypatch.setattr("brokenly.web.pages.fix_batches.PLACES_A_PAGE", 2)
    internet.publish({f"/{n}/": markup.post([f"{GONE}&ascsubtag={n}"], f"Post {n}") for n in range(3)})
    base = f"/sites/{scan().site.id}"
    [field] = fields(await owner.get(f"{base}/fix"))
    page = await owner.press(f"{base}/fix", "Preview changes", unlink=field[4:])
    with in_background(run_jobs(WorkerContext(db, settings))):
        async with asyncio.timeout(60):
            while page.html.css("[data-busy]"):
                await asyncio.sleep(0.05)
                page = await owner.get(page.path)
    first, second, past = [
        [text for text in (await owner.get(f"{page.path}?page={n}")).texts("#batch h2") if "Post" in text]
        for n in (1, 2, 9)
    ]
    assert (len(first), len(second), len({*first, *second}), past) == (2, 1, 3, second)


@pytest.mark.parametrize("also", ["address", "unlink"])
async def test_ignoring_drops_nothing_else_that_the_row_asks_for(owner, base, also):
    first, *_ = fields(await owner.get(f"{base}/fix"))
    typed = {first: NEW_STOVE} if also == "address" else {"unlink": first[4:]}
    page = await owner.press(f"{base}/fix", "Preview changes", ignore=first[4:], **typed)
    assert "tick Ignore, but not both" in page.texts(".remedy .refusal")[0]
    assert first in fields(await owner.get(f"{base}/fix"))


@pytest.mark.parametrize("query", ["page=2", "target={target}", "kind=other"])
async def test_going_back_leads_to_the_list_that_was_filled_in(
    owner, base, scan, finished, monkeypatch, query
):
    scan(all_links=True)
    target = fields(await owner.get(f"{base}/fix"))[-1][4:]
    monkeypatch.setattr("brokenly.web.pages.fix_problems.PROBLEMS_A_PAGE", 1)
    path = f"{base}/fix?{query.format(target=target)}"
    [field] = fields(await owner.get(path))
    preview = await owner.press(path, "Preview changes", **{field: NEW_STOVE})
    await finished(preview)
    address = str(preview.response.url)
    again = await owner.get((await owner.get(address)).href("Go back"))
    assert again.value(f"[name={field}]") == NEW_STOVE
    assert fields(await owner.press(address, "Discard")) == [field]
