from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.model.links import Route
from brokenly.rules.affiliate.classifier import Classifier, marks_of, path_meant_by
from brokenly.rules.amazon.urls import amazon_product

classify = Classifier().classify
TENT = "https://www.shop.example/tents/ridge%202?size=2&c=a%2Fb"
ENCODED = quote(TENT, safe="")
AWIN = "https://www.awin1.com/cread.php?awinmid=11&awinaffid=77&ued="
CJ = "https://www.anrdoezrs.net/click-77-11?url="
SKIMLINKS = "https://go.skimresources.com?id=7X7&url="


def wrapped(wrapper, url):
    return wrapper + quote(url, safe="")


@pytest.mark.parametrize(
    ("url", "network", "publisher"),
    [
        (AWIN + ENCODED, "awin", "77"),
        (f"//WWW.AWIN1.COM/cread.php?AwinMid=11&amp;AwinAffId=77&#038;p={ENCODED}", "awin", "77"),
        (wrapped(AWIN, f"[[{ENCODED}]]"), "awin", "77"),
        (f"https://shareasale.com/r.cfm?B=1&U=77&M=2&urllink={ENCODED[14:]}", "shareasale", "77"),
        (CJ + ENCODED, "cj", "77"),
        (f"https://www.qksrv.net/links/77/type/dlg/sid/post/{TENT}", "cj", "77"),
        (f"https://www.qksrv.net/links/77/type/dlg/{ENCODED}", "cj", "77"),
        (f"https://go.brand.example/c/777/111/222?u={ENCODED}", "impact", "777"),
        (f"https://goto.walmart.com/c/777/111/9383?u={ENCODED}", "walmart", "777"),
        (f"https://click.linksynergy.com/deeplink?id=a%2Ab/c&mid=1&murl={ENCODED}", "rakuten", "a*b/c"),
        (f"https://brand.prf.hn/click/camref:77/pubref:x/destination:{TENT}", "partnerize", "77"),
        (f"https://prf.hn/click/pubref:x/camref:77/destination:{ENCODED}", "partnerize", "77"),
        (f"https://clk.tradedoubler.com/click?p(1)a(77)g(2)url({ENCODED})", "tradedoubler", "77"),
        (f"https://go.dognet.com/?cid=12&chid=aB3dE5gH&d1=post&url={ENCODED}", "dognet", "aB3dE5gH"),
        (f"https://go.brand.example/t/t?a=1&as=77&t=2&tk=1&url={TENT}", "adtraction", "77"),
        (f"https://track.flexlinkspro.com/g.ashx?foid=1.2&trid=77.3&url={ENCODED}", "flexoffers", "77"),
        (f"https://go.brand.example/aff_c?offer_id=1&aff_id=77&url={ENCODED}", "tune", "77"),
        (wrapped("https://go.fiverr.com/visit/?bta=77&landingPage=", ENCODED), "fiverr", "77"),
        (f"https://blog.digidip.net/visit?url={ENCODED}", "digidip", "blog"),
        (wrapped("https://clicks.trx-hub.com/xid/77?q=", ENCODED), "trackonomics", "77"),
        (f"https://www.anrdoezrs.net/links/77/sid/post/{TENT}", "cj", "77"),
        (f"https://cj.dotomi.com/links-t/77/sid/post/{TENT}", "cj", "77"),
        (f"https://brand.pxf.io/AbC123?subId1=a&u={ENCODED}", "impact", None),
        (f"https://goto.walmart.com/AbC123?u={ENCODED}", "walmart", None),
        (f"https://brand.sjv.io/c/777/111/222?url={ENCODED}", "impact", "777"),
        (f"https://invol.co/aff_m?offer_id=1&aff_id=77&url={ENCODED}", "involveasia", "77"),
        (f"https://r.bttn.io/?btn_desktop_url={ENCODED}", "button", None),
        (f"https://redirect.viglink.com/?ourl={ENCODED}", "sovrn", None),
        (f"https://ds1.nl/redirect/global?dai_url={ENCODED}", "daisycon", None),
        (f"https://redirectingat.com/?id=7X7&url={ENCODED}", "skimlinks", "7X7"),
        (f"https://pj.brand.example/t/1-2-3-4?url={ENCODED}", "pepperjam", None),
        (f"https://fsx.brand.example/?P4572B57EBF5191&redir={ENCODED}", "kwanko", "P4572B57EBF5191"),
        (f"https://atrrd.valuecommerce.com/resolve/ab12?u={ENCODED}", "valuecommerce", None),
        (f"https://affportal.bhphoto.com/dl/77/?u={ENCODED}", "bhphoto", "77"),
        (f"https://www.stay22.com/allez/booking?aid=77&link={ENCODED}", "stay22", "77"),
        (f"https://lb.affilae.com/r/?p=ab12&af=77&lp={ENCODED}", "affilae", "77"),
        (f"https://linksredirect.com/?cid=77&url={ENCODED}", "cuelinks", "77"),
        (f"https://go.sylikes.com/redirect?publisher_id=77&url={ENCODED}", "shopyourlikes", "77"),
        (f"https://pvn.brand.example/trck/eclick/ab12?url={ENCODED}", "direct", None),
        (f"https://www.smartredirect.de/redir/clickGate.php?url={ENCODED}", "adgoal", None),
        (f"https://www.tradeinn.com/ts/ab12?trg={ENCODED}", "tradeinn", None),
        (f"https://shopping.yahoo.com/rdlw?gcReferrer={ENCODED}", "wrapper", None),
        (f"http://gan.doubleclick.net/gan_click?lid=41&pubid=77&adurl={ENCODED}", "google", "77"),
    ],
)
def test_a_tracker_gives_its_publisher_and_its_destination_with_escapes_intact(url, network, publisher):
    link = classify(url)
    assert (link.url, link.route, link.network) == (url, Route.TRACKER, network)
    assert (link.publisher_id, link.destination) == (publisher, TENT)


@pytest.mark.parametrize(
    "url",
    [
        "https://www.awin1.com/pclick.php?p=123&a=77&m=11",
        "https://shareasale.com/r.cfm?b=1&u=77&m=2&urllink=&afftrack=",
        "https://tc.tradetracker.net/?c=1&m=12&a=77&u=%2Ftents",
        "https://ds1.nl/c/?si=1&li=2&wi=77&dl=tents.html",
        "https://brand.sjv.io/AbC123",
        "https://brand.ab12cd.net/AbC123",
        "https://gumroad.com/a/77/abc",
        "https://www.bluehost.com/track/jane/",
        "https://www.ab12trk.com/cmp/2CTPL/3QQG7/",
        "https://www.offers.example/2CTPL/3QQG7/?sub1=post",
        "https://me.vendor.hop.clickbank.net",
        AWIN + "javascript%3Aalert(1)",
        wrapped(SKIMLINKS, "https://amzn.to/3abc"),
    ],
)
def test_an_opaque_tracker_has_no_destination_or_programme(url):
    link = classify(url)
    assert (link.route, link.destination, link.programme) == (Route.TRACKER, None, None)


@pytest.mark.parametrize(
    ("url", "destination", "marks"),
    [
        ("amazon.de/dp/B000000001?tag=me-21&th=1", "amazon.de/dp/B000000001?th=1", [("tag", "me-21")]),
        ("amazon.com/shop/me", "amazon.com/shop/me", []),
        ("ebay.co.uk/itm/1?mkcid=1&campid=53&var=2", "ebay.co.uk/itm/1?var=2", [("campid", "53")]),
        ("booking.com/hotel/a.html?aid=77&label=x", "booking.com/hotel/a.html", [("aid", "77")]),
        ("shop.example/a?q=a%20b&rfsn=7.ab#top", "shop.example/a?q=a%20b#top", [("rfsn", "7.ab")]),
        ("booking.com/hotel/a.html?aid=77;label=x", "booking.com/hotel/a.html", []),
        ("trip.com/hotels?Allianceid=77&SID=8", "trip.com/hotels", [("Allianceid", "77")]),
        ("iherb.com/pr/1?rcode=ABC123", "iherb.com/pr/1", [("rcode", "ABC123")]),
        ("shop.example?via=jane", "shop.example", [("via", "jane")]),
        ("shop.example/#a_aid=jane", "shop.example/", []),
        ("shop.example/tents/ref/77/", "shop.example/tents/", []),
        ("bhphotovideo.com/c/a.html/BI/77/KBID/8", "bhphotovideo.com/c/a.html", []),
        ("bookshop.org/a/77/9780000000002", "bookshop.org/book/9780000000002", []),
    ],
)
def test_a_shop_address_is_stripped_of_the_publishers_mark(url, destination, marks):
    link = classify(f"https://{url}")
    assert (link.destination, list(marks_of(link))) == (f"https://{destination}", marks)


@pytest.mark.parametrize(
    ("url", "network"),
    [
        ("https://amzn.to/3abc", "amazon"),
        ("https://a.co/d/abc", "amazon"),
        ("https://tidd.ly/abc", "awin"),
        ("https://geni.us/abc", "geniuslink"),
        ("https://s.shopee.co.id/abc", "shopee"),
        ("https://bit.ly/abc", None),
        ("https://brand.ly/3AbCdEf", None),
        ("https://brand.8odi.net/janes-deal", None),
        ("https://parts.example/LM317/TL431", None),
        ("https://other-blog.example/recommends/tent/", None),
    ],
)
def test_a_short_link_must_be_resolved(url, network):
    link = classify(url)
    assert (link.affiliate, link.network) == (None, network)


@pytest.mark.parametrize(
    "url",
    [
        "https://www.amazon.com/dp/B000000001",
        "https://www.amazon.com/dp/B000000001?tag=googhydr-20",
        "https://aws.amazon.com/blogs/?tag=me-20",
        "https://www.amazon.com.evil.example/dp/B000000001?tag=me-20",
        "https://notawin1.com/cread.php?awinmid=1",
        "https://www.awin1.com/closedMerchant.html",
        "https://blog.example/?tag=tents",
        "https://shop.example/?ref=producthunt",
        "https://shop.example/?via=header",
        "https://shop.example/?via=producthunt",
        "https://shop.example/?via=2001",
        "https://social.example/share?via=jane",
        "https://rail.example/?from=a&to=b&via=leeds",
        "https://shop.example/?aff=footer",
        "https://shop.example/?affid=0",
        "https://shop.example/?aff_id=undefined",
        "https://shop.example/?affiliate_id={id}",
        "https://shop.example/?partner=2024",
        "https://tickets.example/e/gig-tickets-12345678901?aff=oddtdtcreator",
        "https://search.agency.gov/search?affiliate=agency",
        "https://social.example/add?url=https://shop.example/?x=1&a_aid=jane",
        "https://tool.example/docs/ref/12/",
        "https://www.shop.example/c/100/200/300",
        "https://www.booking.com/hotel/a.html?aid=356980&label=gog235jc-1",
        "https://www.ebay.com/itm/1?mkcid=2&campid=123456",
        "https://shop.example/?via=jane&utm_source=twitter",
        f"https://twitter.com/intent/tweet?via=jane&url={quote(AWIN)}",
        "https://www.eventbrite.co.uk/e/1?aff=web",
        "https://mail.example/c/111/222/333/0/444.html",
        "https://track.flexlinks.com/i.ashx?foid=1.2",
        "https://www.booking.com/?aid=304142",
        "https://other-blog.example/out/logout",
        "https://youtu.be/AbCdEfG",
        "https://bit.ly/",
        "mailto:me@awin1.com",
        "",
    ],
)
def test_a_look_alike_is_ordinary(url):
    assert classify(url) is None


@pytest.mark.parametrize(
    ("url", "path"),
    [
        ("https://tc.tradetracker.net/?c=1&m=12&a=77&u=%2Ftents%2Fridge", "/tents/ridge"),
        ("https://ds1.nl/c/?si=1&li=2&wi=77&dl=tents.html", "/tents.html"),
        ("https://tc.tradetracker.net/?c=1&m=12&a=77&u=%2F", None),
        ("https://www.awin1.com/pclick.php?p=123&a=77&m=11", None),
        (AWIN + "undefined", None),
        (AWIN + ENCODED, None),
    ],
)
def test_a_deep_link_may_name_only_a_path(url, path):
    assert path_meant_by(classify(url)) == path


def test_nested_wrappers_are_opened_down_to_the_untagged_product():
    product = "https://www.amazon.com/dp/B000000001"
    link = classify(wrapped(SKIMLINKS, wrapped(CJ, f"{product}?tag=me-20")))
    assert (link.destination, link.inner.network, link.inner.inner.publisher_id) == (product, "cj", "me-20")


def test_wrappers_past_the_limit_are_opaque():
    assert classify("https://prf.hn/click/camref:1/destination:" * 50 + TENT).destination is None


def test_an_embedded_shop_page_is_not_taken_for_a_cloak():
    page = "https://shop.example/go/camping"
    assert classify(wrapped(AWIN, page)).destination == page


def test_links_that_differ_in_path_and_sub_id_share_a_programme():
    other = classify(wrapped(AWIN, "https://shop.example/stoves") + "&clickref=post")
    assert other.sub_ids == ("post",)
    assert other.programme == classify(AWIN + ENCODED).programme


def test_any_other_difference_is_another_programme():
    urls = [
        AWIN + ENCODED,
        AWIN.replace("77", "78") + ENCODED,
        AWIN.replace("11", "12") + ENCODED,
        wrapped(AWIN, "https://other.example/"),
        CJ + ENCODED,
        CJ.replace("11", "12") + ENCODED,
        SKIMLINKS + ENCODED,
        wrapped(SKIMLINKS, CJ + ENCODED),
        f"https://one.example/aff_c?offer_id=1&aff_id=7&url={ENCODED}",
        f"https://two.example/aff_c?offer_id=1&aff_id=7&url={ENCODED}",
    ]
    assert len({classify(url).programme for url in urls}) == len(urls)


@given(
    st.sampled_from(
        ["", "//", "https://", AWIN, f"{CJ}https://", "https://amazon.com/", "https://a.example/?aff="]
    ),
    st.text(st.characters() | st.sampled_from("%/?&=#[]:@\\\ud800")),
)
def test_any_text_is_ordinary_or_comes_back_as_published(start, rest):
    link = classify(start + rest)
    assert link is None or link.url == start + rest


@given(st.text(), st.lists(st.sampled_from([AWIN, CJ, SKIMLINKS]), min_size=1, max_size=4))
def test_a_destination_survives_any_wrapping(slug, wrappers):
    url = page = f"https://shop.example/p/item-{quote(slug, safe='')}"
    for wrapper in wrappers:
        url = wrapped(wrapper, url)
    assert classify(url).destination == page


@pytest.mark.parametrize(
    ("url", "network", "publisher"),
    [
        ("www.amazon.com/dp/B0CAMP0001?maas=maas_adg_9F&ref_=aa_maas&tag=maas", "amazon-attribution", None),
        ("www.amazon.com/exec/obidos/redirect?tag=jo-20&path=ASIN/B0CAMP0001", "amazon", "jo-20"),
        ("www.amazon.com/exec/obidos/ASIN/B0CAMP0001/ref=nosim/janesbooks", "amazon", "janesbooks"),
        ("www.amazon.com/dp/B0CAMP0001/ref=nosim/jo-20", "amazon", "jo-20"),
        ("astore.amazon.com/jo-20/detail/B0CAMP0001", "astore", "jo-20"),
    ],
)
def test_amazons_other_forms_give_their_product_and_credit_nobody_with_it(url, network, publisher):
    link = classify(f"https://{url}")
    assert (link.network, link.publisher_id) == (network, publisher)
    assert amazon_product(link.destination).asin == "B0CAMP0001"
    assert classify(link.destination) is None


def test_a_bare_via_is_in_doubt():
    assert classify("https://shop.example/?via=jane").is_doubtful
    assert not classify("https://shop.example/?fpr=jane").is_doubtful
    assert not Classifier(["shop.example?via="]).classify("https://shop.example/?via=jane").is_doubtful


@pytest.mark.parametrize(
    ("marked", "plain", "network", "publisher"),
    [
        ("https://www.civitatis.com/en/?aid=77", "https://www.civitatis.com/en/", "civitatis", "77"),
        ("https://safetywing.com/?referenceID=77", "https://safetywing.com/", "safetywing", "77"),
        ("https://ann--knots.thrivecart.com/a/", "https://knots.thrivecart.com/a/", "thrivecart", "ann"),
    ],
)
def test_a_shops_own_programme_is_told_from_its_plain_pages(marked, plain, network, publisher):
    link, ordinary = map(Classifier(()).classify, (marked, plain))
    assert (link.network, link.publisher_id, ordinary) == (network, publisher, None)
