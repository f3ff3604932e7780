"""Lists that are uploaded or pasted. They live in the database, and never on the server's disk."""

from contextlib import suppress

from brokenly.model.errors import Conflict, InvalidInput
from brokenly.model.jobs import JobKind
from brokenly.model.site_kinds import SiteKind
from brokenly.rules.lists.reading import NO_LINKS, read_list
from brokenly.rules.urls.site_address import list_named
from brokenly.service.actions.jobs import start_scan
from brokenly.store import sites
from brokenly.store.database import Database
from brokenly.store.scanning import jobs
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.sites import Site
from brokenly.store.uploads import save_upload


def add_list(db: Database, account_id: int, name: str, data: bytes) -> tuple[Site, Job]:
    """A name that is taken is refused, since two spreadsheets are often both called links.csv."""
    address = list_named(name)
    _check(data)
    new = Site(account_id=account_id, kind=address.kind, domain=address.domain, url=address.url)
    site, is_new = sites.add_site(db, new)
    if not is_new:
        raise Conflict(
            f"{site.name} is site {site.id} already. Upload a newer list there, or choose another name."
        )
    return site, _save_and_scan(db, site, data)


def replace_list(db: Database, site: Site, data: bytes) -> Job:
    sites.refuse_server_files(site)
    if site.kind is not SiteKind.LIST:
        raise Conflict(f"{site.name} is not a list.")
    _check(data)
    return _save_and_scan(db, site, data)


def _check(data: bytes) -> None:
    if not read_list(data).anchors:
        raise InvalidInput(NO_LINKS, "file")


def _save_and_scan(db: Database, site: Site, data: bytes) -> Job:
    save_upload(db, site.id, data)
    for job in jobs.active_jobs(db, site_id=site.id):
        if job.kind is JobKind.SCAN and job.attempt:  # it has read the older list
            with suppress(Conflict):
                jobs.cancel_job(db, job.id)
    return start_scan(db, site)[0]
