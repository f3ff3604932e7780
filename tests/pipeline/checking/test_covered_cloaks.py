from tests.support import markup
from tests.support.internet import SITE, Reply, redirect

CLOAK, TENT = f"{SITE}/go/tent", "https://www.gear-shop.com/products/tent"


def test_a_holding_page_at_a_cloak_neither_drops_nor_mends_it(internet, scan):
    """A cache may go on serving the posts while the site itself is down."""
    internet.publish({"/post/": [CLOAK]})
    internet.routes[TENT] = Reply(404)
    leads_on, seen = redirect(markup.awin(TENT)), []
    for answer in (leads_on, markup.page("Wartung", "<p>Bald wieder da.</p>"), leads_on):
        internet.routes[CLOAK] = answer
        seen.append(scan().statuses.get(CLOAK))
    assert seen == ["broken", "could_not_verify", "broken"]
