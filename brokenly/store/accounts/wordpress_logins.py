"""Each site's application password, encrypted together with the one address that it is for."""

from datetime import datetime

from pydantic import TypeAdapter

from brokenly.model.fixing import Login
from brokenly.settings import Settings
from brokenly.store.accounts import credentials
from brokenly.store.database import Database
from brokenly.store.tables.credentials import SiteSecret
from brokenly.store.tables.sites import Site

_LOGIN = TypeAdapter(Login)


def save_login(db: Database, settings: Settings, site: Site, login: Login) -> None:
    secret = _LOGIN.dump_json(login).decode()
    credentials.save_secret(db, settings, site.account_id, SiteSecret.WORDPRESS.of(site.id), secret)


def login_of(db: Database, settings: Settings, site: Site) -> Login | None:
    secret = credentials.read_secret(db, settings, site.account_id, SiteSecret.WORDPRESS.of(site.id))
    return _LOGIN.validate_json(secret) if secret else None


def saved_at(db: Database, site: Site) -> datetime | None:
    return credentials.secret_names(db, site.account_id).get(SiteSecret.WORDPRESS.of(site.id))


def forget_login(db: Database, site: Site) -> None:
    credentials.forget_secret(db, site.account_id, SiteSecret.WORDPRESS.of(site.id))
