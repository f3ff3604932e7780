"""Keeps a site's secret request headers among its account's encrypted secrets."""

from datetime import datetime

import orjson

from brokenly.rules.secret_headers import SecretHeaders
from brokenly.settings import Settings
from brokenly.store.accounts import credentials
from brokenly.store.database import Database
from brokenly.store.tables.credentials import SiteSecret
from brokenly.store.tables.sites import Site


def save_headers(db: Database, settings: Settings, site: Site, headers: dict[str, str]) -> None:
    credentials.save_secret(
        db, settings, site.account_id, SiteSecret.HEADERS.of(site.id), orjson.dumps(headers).decode()
    )


def forget_headers(db: Database, site: Site) -> None:
    credentials.forget_secret(db, site.account_id, SiteSecret.HEADERS.of(site.id))


def headers_saved_at(db: Database, site: Site) -> datetime | None:
    return credentials.secret_names(db, site.account_id).get(SiteSecret.HEADERS.of(site.id))


def secret_headers_of(db: Database, settings: Settings, site: Site) -> SecretHeaders:
    """Raises SecretUnreadable if the key has changed."""
    secret = credentials.read_secret(db, settings, site.account_id, SiteSecret.HEADERS.of(site.id))
    return SecretHeaders(orjson.loads(secret or "{}"), site.url, site.typed_by_operator)
