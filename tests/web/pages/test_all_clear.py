"""Links that cannot be seen are never shown as links that work."""

import json

import pytest

from brokenly.service.actions.sites import share
from tests.support import markup
from tests.support.internet import Reply
from tests.support.scanning import stock_shelf


@pytest.fixture
def after_breaking(internet, scan):
    """Two links break, and then their pages become what is given."""

    def become(page):
        stock_shelf(internet, 2)
        for answer in (Reply(404, markup.page("Page Not Found")), page):
            internet.routes |= {markup.amazon_page(n): answer for n in range(2)}
            site = scan().site
        return site

    return become


async def test_problems_that_go_behind_a_wall_are_no_all_clear(db, owner, stranger, after_breaking):
    site = after_breaking(markup.AMAZON_ROBOT_CHECK)
    base, shared = f"/sites/{site.id}", f"/share/{share(db, site)}"
    for visitor, path in (
        (owner, f"{base}/fix"),
        (owner, f"{base}/links?view=post"),
        (stranger, f"{shared}/links?view=post"),
    ):
        page = await visitor.get(path)
        assert page.texts(".empty h2") == ["No problem found so far"]
        listed = await visitor.get(page.href("2 links could not be verified"))
        assert listed.texts("td.w-status .badge, td:first-child .badge") == ["Blocked"] * 2
    page = await owner.get("/")
    assert "2 fewer, but more are unknown" in page.text and not page.html.css(".good-text")
    assert not (await owner.get(base)).html.css(".chart .none")


async def test_problems_that_are_seen_to_end_are_an_all_clear(owner, after_breaking):
    base = f"/sites/{after_breaking(markup.amazon()).id}"
    assert (await owner.get(f"{base}/fix")).texts(".empty h2") == ["Nothing to fix"]
    assert (await owner.get(f"{base}/links?view=post")).texts(".empty h2") == ["No post has a known problem"]
    assert (await owner.get("/")).texts(".good-text") == ["2 fewer"]
    assert (await owner.get(base)).html.css(".chart .none")


def test_the_list_of_sites_counts_what_is_not_known(command, after_breaking):
    after_breaking(markup.AMAZON_ROBOT_CHECK)
    assert "0 problems in 2 links, 2 not verified" in command("site", "list").stdout
    [record] = json.loads(command("site", "list", "--format", "json").stdout)
    assert list(record.items())[-2:] == [("not_verified", 2), ("not_checked_yet", 0)]
