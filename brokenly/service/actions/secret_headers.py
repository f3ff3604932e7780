"""Sets the headers that take Brokenly through a site's own firewall. Nothing here gives a value back."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from brokenly.model.site_kinds import Feature
from brokenly.rules.secret_headers import checked_headers
from brokenly.settings import Settings
from brokenly.store.accounts import secret_headers as stored
from brokenly.store.accounts.credentials import SecretUnreadable
from brokenly.store.database import Database
from brokenly.store.sites import require
from brokenly.store.tables.sites import Site


@dataclass(frozen=True, slots=True)
class SavedHeaders:
    names: list[str]
    saved_at: datetime | None
    problem: str | None = None


def set_headers(db: Database, settings: Settings, site: Site, typed: Iterable[tuple[str, str]]) -> None:
    """Replaces all that the site had."""
    require(site, Feature.CRAWLING)
    stored.save_headers(db, settings, site, checked_headers(typed))


def clear_headers(db: Database, site: Site) -> None:
    stored.forget_headers(db, site)


def saved_headers(db: Database, settings: Settings, site: Site) -> SavedHeaders:
    saved_at = stored.headers_saved_at(db, site)
    try:
        headers = stored.secret_headers_of(db, settings, site)
    except SecretUnreadable as error:
        return SavedHeaders([], saved_at, str(error))
    problem = None
    if headers.values and not headers.for_request(site.url):
        problem = "The site's address starts with http://, and secret headers are sent only over HTTPS."
    return SavedHeaders(list(headers.values), saved_at, problem)
