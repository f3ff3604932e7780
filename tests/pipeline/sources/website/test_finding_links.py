from html import escape

import pytest

from brokenly.store.tables.targets import CHANGE, CHANGES
from tests.support import markup
from tests.support.internet import SITE, Reply, redirect
from tests.support.markup import amazon_link, amazon_page

TENT, GONE = "https://shop.example/products/tent", "https://shop.example/products/gone"


def a(url, more=""):
    return f'<a href="{escape(url)}" {more}>Buy</a>'


def post(body):
    return markup.page("Gear notes", markup.PROSE + body)


@pytest.fixture
def publish(internet):
    internet.routes |= {amazon_page(n): markup.amazon() for n in range(12)} | {TENT: markup.product()}
    return lambda body, **others: internet.publish(
        {"/post/": post(body)} | {f"/{name}/": post(more) for name, more in others.items()}
    )


def test_a_mistyped_link_is_broken_on_its_own_and_never_requested(scan, internet, publish):
    slips = ["amzn.to/3Tent9x", f"http://{amazon_link(1)}", f"”{amazon_link(1)}″", f"{amazon_link(1)}”"]
    publish("".join(map(a, [amazon_link(1), *slips, "www.news.example.com/story"])))
    scanned = scan()
    assert scanned.statuses == {amazon_link(1): "healthy"} | dict.fromkeys(slips, "broken")
    for slip, meant in zip(slips, ["https://amzn.to/3Tent9x", *[amazon_link(1)] * 3], strict=True):
        link = scanned.links[slip]
        assert (link["reason"], link["corrected_url"]) == ("mistyped", meant)
        assert meant in link["message"]
    assert not internet.asked("3Tent9x")
    assert len(internet.asked("/dp/")) == 1


@pytest.mark.parametrize("botched", [amazon_link(1).removeprefix("https://"), "www.shop.com/products/tent"])
def test_a_botched_fix_is_no_fix(scan, db, publish, botched):
    def fixes():
        with db.read() as session:
            return list(session.scalars(CHANGES.select().where(CHANGE.kind == "fixed")))

    for link, fixed in ((markup.awin(GONE), 0), (botched, 0), (amazon_link(1), 1)):
        publish(a(amazon_link(2)) + a(link))
        scan()
        assert len(fixes()) == fixed, link


def test_a_retired_frame_is_a_problem_though_its_product_is_not(scan, internet, publish):
    frame = "https://ws-na.amazon-adsystem.com/widgets/q?region=US&asins=B0CAMP0001"
    pixel = "https://ir-na.amazon-adsystem.com/e/ir?t=campfire-20&a=B0CAMP0001"
    publish(f'<iframe src="{escape(frame)}"></iframe><img src="{escape(pixel)}">{a(amazon_link(1))}')
    scanned = scan()
    assert scanned.statuses == {frame: "broken", amazon_link(1): "healthy"}
    assert amazon_page(1) in scanned.links[frame]["message"]
    assert not internet.asked("adsystem")


def test_only_outside_links_with_a_sign_of_pay_are_fetched(scan, internet, publish):
    paid = {GONE: "broken", f"{TENT}?irclickid=Zx81": "healthy", f"{TENT}?via=jane": "healthy"}
    publish(
        a(GONE, 'rel="sponsored"')
        + a(f"{TENT}?irclickid=Zx81")
        + a(f"{TENT}?via=jane", 'rel="nofollow"')
        + a("https://plain.example/?via=campfire")
        + a("https://plain.example/guides/iPhone15Pro", 'rel="nofollow"')
        + a("https://www.instagram.com/campfire/", 'rel="sponsored"')
        + "<p>Photo by "
        + a("https://plain.example/jo", 'rel="sponsored"')
    )
    assert scan().statuses == paid
    assert not internet.asked("plain.example") + internet.asked("instagram")


def test_an_unknown_redirector_is_asked_only_while_it_pays_off(scan, internet, publish):
    paying, idle = ([f"https://{host}.example/x{n}Kq7Zp" for n in range(8)] for host in ("paying", "idle"))
    internet.routes |= {url: redirect(amazon_link(n)) for n, url in enumerate(paying[:-1])}
    internet.routes |= dict.fromkeys(idle, markup.page("A drawing"))
    publish("".join(map(a, paying + idle)))
    assert scan(clicks="none").statuses == {}
    for _ in range(2):
        assert scan().statuses == dict.fromkeys(paying, "healthy") | {paying[-1]: "broken"}
        assert len(internet.asked("idle.example")) == 3


def test_a_cloak_in_any_folder_is_found_and_a_recipe_is_none(scan, internet, publish):
    internet.routes[f"{SITE}/gear/quilt"] = redirect(amazon_link(1))
    recipe = a("/recipes/old-stew/", 'class="wprm-recipe-ingredient-link"')
    publish(a("/gear/quilt") + recipe + a("/category/tents/") + f"<footer>{a('/legal/terms')}</footer>")
    assert scan().statuses == {f"{SITE}/gear/quilt": "healthy"}
    assert not internet.asked("/category/") + internet.asked("/legal/")


@pytest.mark.parametrize("find_links", [False, True])
def test_later_pages_belong_to_their_post_and_an_outage_loses_none(scan, internet, publish, find_links):
    def pages():
        return {url: link["pages"] for url, link in scan(find_links=find_links).links.items()}

    publish(a(amazon_link(1)) + '<a href="/post/2/">2</a>', **{f"other-{n}": "" for n in range(4)})
    internet.routes[f"{SITE}/post/2/"] = post(a(amazon_link(2)) + '<a href="/post/3/" rel="next">On</a>')
    internet.routes[f"{SITE}/post/3/"] = post(a(amazon_link(3)) + '<a href="/post/2/">2</a>')
    whole = {amazon_link(n): [f"{SITE}/post/"] for n in (1, 2, 3)}
    assert pages() == whole
    internet.routes[f"{SITE}/post/3/"] = Reply(500)
    assert pages() == whole
    internet.routes[f"{SITE}/post/3/"] = post(a(amazon_link(4)))
    assert set(pages()) == {amazon_link(n) for n in (1, 2, 4)}


def test_one_notice_names_the_posts_with_hidden_links(scan, publish):
    skimlinks = '<script src="https://s.skimresources.com/js/1X1.skimlinks.js"></script>'
    widget = '<div class="shopthepost-widget"></div>'
    publish(
        a(amazon_link(1)) + skimlinks + f"<aside>{widget}</aside>",
        outfit=widget,
        rewritten=a(TENT) + skimlinks,
        locked='<form><input type="password" name="post_password"></form>',
    )
    for _ in range(2):
        [notice] = [one["message"] for one in scan().job.notices if one["code"] == "hidden_links"]
        assert notice.endswith(f"on {SITE}/locked/, {SITE}/outfit/, {SITE}/rewritten/")
        assert "a password or an LTK widget or the Skimlinks script" in notice


def test_readers_links_are_only_mentioned(scan, internet, publish):
    theirs = amazon_link(2, tag="reader-20")
    publish(a(amazon_link(1)) + a(theirs, 'rel="nofollow ugc"') + a("https://bit.ly/3Spam", 'rel="ugc"'))
    scanned = scan()
    assert list(scanned.links) == [amazon_link(1)]
    assert theirs in scanned.notices["readers_links"]
    assert not internet.asked("B0CAMP0002") + internet.asked("bit.ly")


def test_the_audit_tells_slips_from_ids_that_are_sound(scan, publish):
    slip, hidden = amazon_link(1, tag="campfir-20"), f"{amazon_page(2)}?th=1&amp;tag=campfire-20"
    sound = [
        *(amazon_link(n) for n in range(3, 12)),
        amazon_link(1, tag="maas&maas=maas_adg_9F"),
        amazon_link(1, tag="janesbooks"),
        amazon_link(1, tag="campfire2-20"),
        f"{amazon_page(1)}?tag=campfire-20&amp;th=1",
        "https://www.amazon.com/exec/obidos/ASIN/B0CAMP0001/janesbooks",
    ]
    publish("".join(a(url, 'rel="sponsored"') for url in (slip, hidden, *sound)))
    links = scan().links
    warnings = {url: link["warnings"] for url, link in links.items()}
    assert warnings == {slip: ["foreign_tag"], hidden: ["missing_tag"]} | {url: [] for url in sound}
    assert links[slip]["message"].endswith("nearly your campfire-20: a typing slip?")
    assert "&amp;amp;" in links[hidden]["message"]
