import pytest

from tests.support import markup
from tests.support.internet import SITE, Reply, redirect

SOUND, DEAD, SECOND = markup.amazon_link(1), markup.amazon_link(9), SITE + "/post/2/"
MENU = "".join(f'<a href="/other-{n}/">More</a>' for n in range(4))
WHOLE = markup.post([DEAD])


@pytest.fixture(autouse=True)
def long_post(scan, internet):
    first = markup.page("Tents", f'{MENU}{markup.PROSE}<a href="{SOUND}">Tent</a><a href="/post/2/">2</a>')
    others = {f"/other-{n}/": markup.page(f"Other {n}", f"<p>Text {'x' * n}</p>" * 90) for n in range(4)}
    internet.publish({"/post/": first, **others})
    internet.routes |= {markup.amazon_page(1): markup.amazon(), SECOND: WHOLE}
    assert scan().statuses == {SOUND: "healthy", DEAD: "unavailable"}


@pytest.mark.parametrize(
    "outage",
    [
        redirect("/maintenance/"),
        markup.page("Database Error", "Error establishing a database connection"),
        "<title>Back soon</title>" + "<p>We are down for maintenance, and will return.</p>" * 9 + "</html>",
        WHOLE[:300],
    ],
    ids=["diverted", "error text", "holding page", "cut off"],
)
def test_an_outage_on_a_later_page_loses_no_link(scan, internet, outage):
    internet.routes[SECOND] = outage
    during = scan()
    assert (during.statuses[DEAD], bool(during.job.coverage_gap())) == ("unavailable", True)
    internet.routes[SECOND] = markup.page("More tents", MENU + markup.PROSE)
    assert list(scan().links) == [SOUND]


@pytest.mark.parametrize("answer", [Reply(404), redirect("/post/"), redirect("/other-1/", 301)])
def test_a_later_page_that_has_gone_takes_its_links_along(scan, internet, answer):
    internet.routes[SECOND] = answer
    assert list(scan().links) == [SOUND]
