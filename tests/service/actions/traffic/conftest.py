import pytest

from brokenly.rules.traffic.columns import NamedColumns
from brokenly.service.actions import traffic
from brokenly.service.actions.sites import add_site
from brokenly.store.queries import link_lists
from tests.support import markup
from tests.support.google import Google
from tests.support.internet import SITE


@pytest.fixture
def site(db, account, internet):
    """Not yet scanned. Product 1 is on two posts, and products 2 and 3 on one; all are sold out."""
    one, two, three = map(markup.amazon_link, (1, 2, 3))
    internet.routes |= {markup.amazon_page(n): markup.amazon(markup.SOLD_OUT) for n in (1, 2, 3)}
    internet.publish({"/boots/": [one, one], "/tents/": [one, two], "/stoves/": [three]})
    return add_site(db, account.id, SITE)[0]


@pytest.fixture
def give(db, site):
    return lambda rows: traffic.import_file(db, site, f"Page,Views\n{rows}".encode(), NamedColumns())


@pytest.fixture
def ranking(db, site):
    """Each product's number and views, as the site's list has them now."""

    def read():
        listed = link_lists.each_link(db, site.id, link_lists.LinkFilter())
        return [(int(one.link.url.partition("?")[0][-1]), one.link.views) for one in listed]

    return read


@pytest.fixture
def google(internet):
    host = "www.campfire-blog.com"
    rows = [(host, "/stoves/", 900), (host, "/tents/", 40), ("localhost", "/tents/", 30)]
    return Google(internet, [*rows, (host, "/tents/?utm_source=x", 2), (host, "(not set)", 1)])
