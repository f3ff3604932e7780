"""Jobs that a service is left to run."""

import sqlalchemy as sa

from brokenly.model.jobs import JobStatus
from brokenly.service.actions.jobs import start_scan
from brokenly.service.actions.sites import add_site, set_options
from brokenly.store.queries import link_lists
from brokenly.store.queries.link_lists import LinkFilter
from brokenly.store.scanning import jobs
from brokenly.store.tables.columns import table_of
from brokenly.store.tables.targets import Check
from tests.support.internet import SITE
from tests.support.processes import eventually


def queue_scan(db, account, domain=SITE, **options):
    site = set_options(db, add_site(db, account.id, domain)[0], {"host_delay": 0} | options)
    return start_scan(db, site)[0]


def reloaded(db, job):
    return jobs.get_job(db, job.account_id, job.id)


def completed(db, job):
    return eventually(lambda: (now := reloaded(db, job)).status is JobStatus.COMPLETED and now)


def statuses(db, site_id):
    return {listed.link.url: listed.link.status for listed in link_lists.each_link(db, site_id, LinkFilter())}


def checks_stored(db):
    with db.read() as session:
        return session.scalar(sa.select(sa.func.count()).select_from(table_of(Check)))
