import pytest

from brokenly.model.trace import Hop, Trace
from brokenly.rules.affiliate.classifier import classifier_with
from brokenly.rules.landing.reading import read_landing
from brokenly.rules.verdicts.judge import judge
from tests.rules.landing.test_options_and_neighbours import GRID
from tests.rules.landing.test_shown_stock import PRICE, PROSE, button

URL = "https://shop.example/deals/spring"
SOUGHT = "We can't find the page you were looking for."
COUPONS = "<h2>Offer expired</h2><p>10% off</p><h2>Free shipping</h2>"


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        (f"<h1>This offer has expired</h1>{PROSE}", "offer_ended"),
        ("<h1>Sorry! This deal has ended.</h1>", "offer_ended"),
        ("<title>Promotion ended | Shop</title><p>See what else is new.", "offer_ended"),
        ("<h1>Shop</h1><h2>Dieses Angebot ist leider abgelaufen</h2>", "offer_ended"),
        ("<h1>Cette offre n’est plus disponible</h1>", "offer_ended"),
        ("<h1>Sorry, this course is no longer accepting enrollments</h1>", "offer_ended"),
        (f"<h1>Campmail has shut down</h1>{PROSE}", "offer_ended"),
        ("<h1>Oops!</h1><p>The page you asked for doesn’t exist or has been moved.</p>", "soft_404"),
        (f"<h1>Lost in the woods?</h1><p>{SOUGHT}</p><ul>{GRID}</ul>", "soft_404"),
        (f"<h1>Spring deals</h1><p>{SOUGHT}</p>{PROSE}", "ok"),
        (f"<h1>Coupons</h1>{COUPONS}", "ok"),
        (f"<h1>Spring deals</h1><h2>This offer has expired</h2>{PROSE}", "ok"),
        (f"<h1>Spring deals</h1><h1 hidden>This offer has expired</h1>{PROSE}", "ok"),
        ('<meta property="article:published_time" content="2026-05-01"><h1>The deal is over</h1>', "ok"),
        (f"<h1>What to do when your offer has expired</h1>{PROSE}", "ok"),
        (f"<h1>This deal has ended</h1>{PRICE}{button('Add to cart')}", "in_stock"),
    ],
)
def test_a_page_that_only_says_that_it_is_over_or_gone_is_a_problem(markup, reason):
    landing = read_landing(URL, 200, {"content-type": "text/html; charset=utf-8"}, markup.encode(), True)
    assert judge(Trace((Hop(URL, status=200),), landing=landing), classifier_with(())).reason == reason
