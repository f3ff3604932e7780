import pytest
import sqlalchemy as sa

from brokenly.model.verdict import ChangeKind
from brokenly.service.actions.links import rescan_job
from brokenly.store.scanning import jobs
from brokenly.store.tables.targets import CHANGE
from tests.support import markup
from tests.support.internet import SITE, Reply

DEAD = "https://deals.tents.com/products/ridge"
ONE_OFFS = pytest.mark.parametrize("options", [{"patterns": ["deals.tents.com"]}, {"all_links": True}])


@pytest.fixture
def publish(internet):
    internet.routes |= {DEAD: Reply(404), markup.amazon_page(1): markup.amazon()}
    return lambda *links: internet.publish({"/a/": [*links, markup.amazon_link(1)]})


def removals(db):
    with db.read() as session:
        return list(session.scalars(sa.select(CHANGE.from_url).where(CHANGE.kind == ChangeKind.FIXED)))


@ONE_OFFS
def test_a_rescan_looks_for_what_the_last_scan_did(scan, db, publish, options):
    publish(DEAD)
    site = scan(**options).site
    again = scan.run(jobs.take_job(db, rescan_job(db, site, "/a/")))
    assert (again.job.links_checked, removals(db)) == (2, [])
    publish()
    mended = scan.run(jobs.take_job(db, rescan_job(db, site, "/a/")))
    assert (mended.job.links_checked, removals(db)) == (1, [DEAD])


@ONE_OFFS
def test_a_link_that_is_no_longer_looked_for_is_not_called_fixed(scan, db, publish, options):
    publish(DEAD)
    scan(**options)
    assert (list(scan().links), removals(db)) == ([markup.amazon_link(1)], [])
    assert scan(**options).job.links_checked == 2
    publish()
    scan(**options)
    assert removals(db) == [DEAD]


def test_a_failed_scan_does_not_narrow_what_a_rescan_looks_for(scan, db, internet, publish):
    publish(DEAD)
    site = scan(patterns=["deals.tents.com"]).site
    internet.routes[SITE + "/robots.txt"] = Reply(503)
    assert scan().job.error
    del internet.routes[SITE + "/robots.txt"]
    assert scan.run(jobs.take_job(db, rescan_job(db, site, "/a/"))).statuses[DEAD] == "broken"
