from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.model.trace import Forward, Gate, Landing, Via
from brokenly.rules.html.content_type import is_markup
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.landing.reading import read_landing, read_site_page
from brokenly.rules.landing.watch import LandingWatch

URL = "https://shop.example/products/camp-kettle"
PROSE = "<p>It boils a litre in four minutes, and the handle stays cool.</p>" * 15
LONG = PROSE * 50


def page(title="Camp Kettle", body=PROSE, heading=None):
    return f"<html><head><title>{title}</title></head><body><h1>{heading or title}</h1>{body}</body></html>"


def read(markup, status=200, headers=None):
    return read_landing(URL, status, headers or {}, markup.encode(), True)


@pytest.mark.parametrize("body", [PROSE, LONG], ids=["small", "large"])
@pytest.mark.parametrize(
    "words",
    [
        "404",
        "404 Not Found – Shop",
        "404 - File or directory not found.",
        "Error 404 (Not Found)!!1",
        "Page not found at /kettle",
        "Shop: Page not found",
        "Error 404 - Page Not Found",
        "Oops! That page can’t be found.",
        "Sorry, we couldn't find that page",
        "The page you were looking for doesn't exist",
        "This product no longer exists",
        "This item is no longer available",
        "Seite nicht gefunden | Shop",
        "Die Seite konnte leider nicht gefunden werden",
        "Oops, we can't find what you're looking for",
        "The requested URL was not found on this server.",
        "Nothing found for Kettle",
        "Leider konnten wir diese Seite nicht finden",
        "Nous n'avons pas trouvé cette page",
        "¡Vaya! No se ha podido encontrar esa página.",
        "Non riusciamo a trovare la pagina che cerchi",
        "Não foi possível encontrar a página",
        "We kunnen deze pagina niet vinden",
        "Такой страницы нет",
        "Page introuvable",
        "Cette page n'existe pas",
        "Página no encontrada",
        "Página não encontrada",
        "Pagina non trovata",
        "Pagina niet gevonden",
        "Nie znaleziono strony",
        "Страница не найдена",
        "お探しのページは見つかりませんでした",
        "页面不存在",
        "페이지를 찾을 수 없습니다",
    ],
)
def test_a_title_or_heading_gives_a_soft_404_away(words, body):
    assert read(page(words, body, heading="Shop")).not_found
    assert read(page("Shop", body, heading=words)).not_found


def test_a_404_template_is_a_soft_404_whatever_its_words():
    assert read('<title>Shop</title><body class="wide error404"><h1>Lost?</h1>').not_found


def test_a_canonical_404_is_a_soft_404():
    assert read(page(body='<link rel="canonical" href="https://shop.example/404">')).not_found


@pytest.mark.parametrize(
    "markup",
    [
        page("Peugeot 404 model car"),
        page("Error 404 Not Found T-Shirt"),
        page("404 Not Found: what it means and how to fix it"),
        page("Page not found - how to fix it"),
        page("Are you a robot?"),
        page("Just a Moment"),
        page("Members Only - Racer Jacket"),
        page("Log In to Learning: A Guide"),
        page("Domain for sale sign"),
        page("Cookie settings"),
        page("Under maintenance"),
        page("Contact", '<input name="email"><div class="g-recaptcha"></div>'),
        page(body=PROSE + "<div hidden><h1>Page not found</h1></div>"),
        page(body=LONG + "<script>t='<h1>Page not found</h1>'</script>"),
        page(body=PROSE + '<link rel="canonical" href="/products/404">'),
        page(body="The captcha sits in <code>px-captcha</code>."),
        page(body='<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>'),
        page(body='<script src="/_Incapsula_Resource?SWJIYLWA=1"></script><script>_pxAppId=1</script>'),
        page(body=PROSE + '<form><h2>Sign in</h2><input type="password"></form>'),
        page(body=PROSE + "<h1>We value your privacy</h1>"),
        page("Selling a blog", PROSE + "<p>Add a note that this domain is for sale.</p>"),
    ],
    ids=lambda markup: markup[19:45] + markup[-50:-14],
)
def test_ordinary_pages_raise_no_flag(markup):
    for landing in (read(markup), read_site_page(URL, 200, {}, HtmlPage(markup.encode()))):
        assert replace(landing, fullness=None, likeness=None) == Landing(landing.title, landing.excerpt)


def test_a_long_post_may_be_named_after_an_error():
    assert not read_site_page(URL, 200, {}, HtmlPage(page("404 Not Found", LONG).encode())).not_found
    assert read_site_page(URL, 200, {}, HtmlPage(page("404 Not Found").encode())).not_found


@pytest.mark.parametrize(
    ("status", "headers", "markup", "wall"),
    [
        (503, {"cf-mitigated": "challenge"}, "", "Cloudflare"),
        (200, {}, page("Shop", "<script>window._cf_chl_opt={}</script>"), "Cloudflare"),
        (522, {}, page("Connection timed out", '<div id="cf-error-details">Cloudflare</div>'), None),
        (403, {}, "<TITLE>Access Denied</TITLE>Reference&#32;&#35;18&#46;1", "Akamai"),
        (200, {}, '<meta http-equiv="refresh" content="5; URL=/?bm-verify=1">', "Akamai"),
        (403, {"x-datadome": "protected"}, "", "DataDome"),
        (200, {"x-datadome": "protected"}, page(), None),
        (200, {}, page("Shop", '<div id="px-captcha"></div>'), "PerimeterX"),
        (202, {"x-amzn-waf-action": "challenge"}, "", "AWS WAF"),
        (200, {}, "<iframe>Request unsuccessful. Incapsula incident ID: 1</iframe>", "Imperva"),
        (200, {}, "<script>sucuri_cloudproxy_js=''</script>", "Sucuri"),
        (429, {}, "<script>window.KPSDK={}</script>", "Kasada"),
        (429, {}, page("Vercel Security Checkpoint", ""), "Vercel"),
        (200, {}, page("One moment, please...", '<form id="wsidchk-form"></form>'), "Imunify360"),
        (
            200,
            {},
            page("One moment, please...", "", "Please wait while your request is being verified"),
            "Imunify360",
        ),
        (200, {}, page("Verify you are human", ""), "bot protection"),
        (200, {}, page("Just a moment..."), "bot protection"),
        (200, {}, page("Shop", "Press and hold to confirm you are a human"), "bot protection"),
        (200, {}, page("Shop", '<div class="h-captcha"></div>'), "bot protection"),
        (200, {}, page("403 Forbidden", ""), "bot protection"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_walls_are_named_under_any_status(status, headers, markup, wall):
    landing = read(markup, status, headers)
    assert (landing.wall, landing.forward) == (wall, None)


@pytest.mark.parametrize(
    "markup",
    [
        '<html data-adblockkey="k"><title>shop.example</title>',
        '<script>window.onload=function(){window.location.href="/lander"}</script>',
        '<script>window.park = "e30=";</script>',
        '<frame src="https://sedoparking.com/shop.example">',
        page("shop.example is for sale"),
        page("shop.example", "Diese Domain steht zum Verkauf"),
        page("shop.example - This website is for sale!"),
        page("Account Suspended", ""),
        page("Welcome to nginx!"),
    ],
    ids=range(9),
)
def test_parked_domains_are_recognised(markup):
    assert read(markup).parked


@pytest.mark.parametrize(
    ("markup", "gate"),
    [
        (page("Sign in | Shop", '<input type="password">'), Gate.SIGN_IN),
        (page("Shop", '<input type="password">', heading="Anmelden"), Gate.SIGN_IN),
        (page("Before you continue to Shop"), Gate.CONSENT),
        (page("Welcome back", '<input type="password">'), Gate.SIGN_IN),
        (page("Log in to Shop", PROSE + '<input type="password">'), Gate.SIGN_IN),
        (page("We use cookies", "<button>Accept</button>"), Gate.CONSENT),
        (page("Are you over 18?", "<button>Yes</button>"), Gate.CONSENT),
    ],
    ids=range(7),
)
def test_a_page_that_only_asks_is_a_gate(markup, gate):
    assert read(markup).gate == gate


def test_a_notice_in_place_of_the_whole_site_says_nothing_of_the_page():
    assert read(page("Down for maintenance | Shop", "<p>Sorry.</p>")).is_shut
    assert read(page("Shop", '<input name="form_type" value="storefront_password">')).is_shut


@pytest.mark.parametrize(
    ("url", "kind", "is_unread"),
    [
        (URL, "application/json", True),
        (URL, "text/plain; charset=utf-8", True),
        (URL, "application/pdf", False),
        ("https://shop.example/prices.json", "application/json", False),
    ],
)
def test_mere_data_at_a_products_address_is_no_product_page(url, kind, is_unread):
    assert read_landing(url, 200, {"content-type": kind}, b"", True).unreadable is is_unread


@pytest.mark.parametrize(
    ("title", "is_barred"),
    [
        ("Not available in your country", True),
        ("Sorry, our shop isn't yet available in your region | Shop", True),
        ("Now available in your country", False),
    ],
)
def test_a_page_may_bar_the_checkers_country(title, is_barred):
    assert read(page(title, "<p>Sorry.</p>")).bars_country is is_barred


def refresh(content):
    return f'<META HTTP-EQUIV="Refresh" CONTENT="{content}">'


@pytest.mark.parametrize(
    ("markup", "target"),
    [
        (refresh("0; url=/new?a=1&amp;copy=2"), "/new?a=1&copy=2"),
        (refresh("3;URL='/new'") + LONG, "/new"),
        (refresh("0, /new"), "/new"),
        (page("Just a moment", refresh("30; url=/new")), "/new"),
        (f"<noscript>{refresh('0; url=/new')}</noscript>", "/new"),
        (f"<noscript>{refresh('0; url=/nojs')}</noscript>", None),
        (page(body=f"<noscript>{refresh('0; url=/new')}</noscript>{PROSE}"), None),
        (f"<!-- {refresh('0; url=/new')} -->", None),
        (refresh("180"), None),
        (f"<script src=/app.js></script><noscript>{refresh('0; url=/sorry')}</noscript>", None),
        (f"<script src=/go.js></script><noscript>{refresh('0; url=//a.example')}</noscript>", "//a.example"),
        (refresh(f"5; url={URL}"), None),
        (refresh("900; url=/logout") + PROSE, None),
    ],
    ids=range(13),
)
def test_a_prompt_refresh_to_another_page_is_a_hop(markup, target):
    assert read(markup).forward == (target and Forward(target, Via.REFRESH))


@pytest.mark.parametrize("content_type", ["text/html", "text/plain"])
def test_the_refresh_header_is_a_hop(content_type):
    headers = {"refresh": "0;url=/new", "content-type": content_type}
    assert read("", headers=headers) == Landing(forward=Forward("/new", Via.REFRESH))


@pytest.mark.parametrize(
    ("script", "follows"),
    [
        ('window.location.replace("/new");', True),
        ("location = '\\/n\\u0065w'", True),
        ('track("out")\ntop.location.href="/new"', True),
        ('var to = "/new"; window.location.assign(to);', True),
        ('setTimeout(function () { location.href = "/new"; }, 2000);', True),
        ('setTimeout(() => location.href = "/new", 500)', True),
        ('window.addEventListener("load", () => { location.replace("/new") })', True),
        ('function go() { location.href = "/new"; } go();', True),
        ('function go() { location.href = "/new"; }', False),
        ('if (mobile) location.href = "/new";', False),
        ('if (mobile)\n  location.href = "/new";', False),
        ('if (mobile) { track(); location.href = "/new"; }', False),
        ('mobile && location.replace("/new")', False),
        ('button.onclick = function () { location.href = "/new" }', False),
        ('setTimeout(function () { location.href = "/new"; }, 900000);', False),
        ('location.href = "/new" + id;', False),
        ('var location = "/new";', False),
        ('location = "/new"7', False),
        ('location = "/new"0', False),
        pytest.param(
            "function f(){" * 200 + 'if(x)location="/new";' * 10 + ";f()" * 3000 + "}" * 200 + ";f()",
            False,
            id="nested",
        ),
        pytest.param('location = "/new";' + "f();" * 5000, False, id="past the cap"),
        ('// location.href = "/new";', False),
    ],
)
def test_only_a_script_that_always_leaves_an_interstitial_is_a_hop(script, follows):
    assert read(f"<script>{script}</script>").forward == (Forward("/new", Via.SCRIPT) if follows else None)
    assert read(page(body=f"{PROSE}<script>{script}</script>")).forward is None


@pytest.mark.parametrize(
    ("content_type", "body", "unreadable"),
    [("text/html", b"", True), ("text/html", bytes(5000), True), ("application/pdf", b"", False)],
    ids=["empty", "binary", "pdf"],
)
def test_only_a_page_that_should_hold_text_is_unreadable(content_type, body, unreadable):
    assert read_landing(URL, 200, {"content-type": content_type}, body, True) == Landing(
        unreadable=unreadable
    )


@pytest.mark.parametrize("encoding", ["windows-1251", "utf-16", "utf-8-sig"])
def test_text_is_decoded_as_a_browser_would(encoding):
    body = '<meta charset="windows-1251"><title>Чайник</title><p>Ссылка  <b>не</b>активна'.encode(encoding)
    landing = read_landing(URL, 200, {}, body, True)
    assert (landing.title, landing.excerpt) == ("Чайник", "Ссылка неактивна")


def test_only_html_is_worth_downloading():
    assert all(map(is_markup, ["", "Text/HTML; charset=utf-8", "application/xhtml+xml"]))
    assert not any(map(is_markup, ["application/pdf", "image/svg+xml", "audio/mpeg"]))


FRAGMENTS = st.sampled_from(
    [
        *(
            b"<script>",
            b"</script>",
            b"<!--",
            b"-->",
            b"<title>",
            b"<h1",
            b">",
            b'"',
            b"\xff\xfe",
            b"{",
            b"\\",
        ),
        *(b'<form id="addToCart">', b'<p id="availability"', b'<script type="application/ld+json">'),
        *(b'<meta http-equiv=refresh content="0;', b"location=", b"<meta charset=hex>", b"\\ud800"),
    ]
)


@given(
    st.lists(FRAGMENTS | st.binary(max_size=8), max_size=30), st.sampled_from([URL, "https://amazon.com/"])
)
def test_any_bytes_give_a_landing_with_no_stock(fragments, url):
    body = b"".join(fragments)
    assert read_landing(url, 200, {}, body, True).stock is None
    assert read_site_page(url, 200, {}, HtmlPage(body)).stock is None
    assert not LandingWatch(url, 200, {}).settled(bytearray(body))
