import pytest

from brokenly.model.trace import Failure, Hop, Trace
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.landing.reading import read_landing
from brokenly.rules.verdicts.made_up import made_up_beside, needs_evidence, reason_by_made_up
from tests.support.markup import PROSE

SHOP = "https://shop.com"
TENT, MADE_UP, OOPS = SHOP + "/products/tent", SHOP + "/products/brokenly-missing-7", SHOP + "/hups"
SHELL = '<title>Shop</title><div id="app"></div>'


def framed(text, title="Shop"):
    return f"<title>{title}</title><main><p>{text}</p></main><footer>{'<a href=/a>Help</a> ' * 30}</footer>"


def trace(page, *urls, status=200):
    hops = (*(Hop(url, status=302) for url in urls[:-1]), Hop(urls[-1], status=status))
    return Trace(hops, landing=read_landing(urls[-1], status, {}, page.encode(), True))


NOWHERE = framed("Sivua ei valitettavasti ole.")
SENT_ON = Trace((Hop(MADE_UP, status=302), Hop(OOPS, requested=False)))
SILENCE = Trace((Hop(MADE_UP),), Failure.TIMEOUT)


@pytest.mark.parametrize(
    ("page", "beside"),
    [
        ("/products/tent?ref=anna", "/products/{}"),
        ("/en-gb/p/1234/ridge-tent/", "/en-gb/p/{}/"),
        ("/ridge-tent/p", "/{}"),
        ("/tent/", "/{}/"),
        ("/item/1234.html", "/item/{}.html"),
        ("/product.php?id=5&aff=7", "/product.php?id={}"),
    ],
)
def test_the_made_up_address_keeps_nothing_that_names_the_product_or_publisher(page, beside):
    assert made_up_beside(SHOP + page, 7) == SHOP + beside.format("brokenly-missing-7")


@pytest.mark.parametrize(
    ("page", "url", "needed"),
    [
        (SHELL, TENT, True),
        (NOWHERE, TENT, True),
        (framed(PROSE, "Ridge Tent"), TENT, False),
        (framed(PROSE), SHOP + "/about/", False),
        (framed(PROSE), TENT, True),
        (framed(PROSE, "Situs slot"), SHOP + "/ridge-dome-tent.html", True),
        ('<meta property="og:type" content="product">' + SHELL, TENT, False),
        (SHELL, SHOP + "/en/", False),
        (SHELL, SHOP + "/search?q=tent", False),
        (SHELL, "https://geni.us/tent", False),
        (SHELL, "https://www.amazon.com/shop/blog", False),
    ],
)
def test_only_a_deep_page_that_does_not_show_what_it_promises_needs_it(page, url, needed):
    assert needs_evidence(trace(page, url), Classifier()) is needed


@pytest.mark.parametrize(
    ("link", "answer", "reason"),
    [
        (trace(NOWHERE, TENT), trace(NOWHERE, MADE_UP), "like_missing"),
        (
            trace(framed(f"Ei ole: {TENT}"), TENT),
            trace(framed(f"Ei ole: {MADE_UP}"), MADE_UP),
            "like_missing",
        ),
        (
            trace(framed("Ilmoitus 404: tyhjä"), TENT),
            trace(framed("Ilmoitus 404: tyhjä"), MADE_UP),
            "soft_404",
        ),
        (
            trace(framed("Call 404-555-0100"), TENT),
            trace(framed("Call 404-555-0100"), MADE_UP),
            "like_missing",
        ),
        (trace(SHELL, TENT), trace(SHELL, MADE_UP), "empty_shell"),
        (trace(SHELL, TENT), trace(SHELL, MADE_UP, status=404), None),
        (trace(SHELL, TENT), trace("", MADE_UP, status=403), "empty_shell"),
        (trace(SHELL, TENT), SILENCE, "empty_shell"),
        (trace(NOWHERE, TENT), SILENCE, None),
        (trace(SHELL.replace("Shop", "Ridge"), TENT), trace(SHELL, MADE_UP), None),
        (trace(framed("A tent for two."), TENT), trace(NOWHERE, MADE_UP), None),
        (trace(NOWHERE, TENT, OOPS), SENT_ON, "like_missing"),
        (trace(NOWHERE, OOPS), SENT_ON, None),
        (trace(NOWHERE, SHOP + "/ref/anna", OOPS), SENT_ON, None),
        (trace(SHELL, TENT), SENT_ON, None),
    ],
)
def test_the_same_answer_is_no_evidence_of_a_page(link, answer, reason):
    assert reason_by_made_up(link, answer) == reason
