"""Connects a site to its WordPress. Nothing here gives the password back."""

import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TypeVar
from urllib.parse import urlencode

from brokenly.model.errors import Conflict, InvalidInput
from brokenly.model.fixing import Login
from brokenly.model.site_kinds import Feature
from brokenly.net.http.fetch import Fetcher
from brokenly.net.services.wordpress import Rest, RestError, find_root
from brokenly.pipeline.fixing.wordpress.sign_in import PASSWORDS_OFF, sign_in
from brokenly.rules.urls import urls
from brokenly.service.actions.fetching import with_fetcher
from brokenly.settings import Settings
from brokenly.store.accounts import wordpress_logins as logins
from brokenly.store.accounts.credentials import SecretUnreadable
from brokenly.store.accounts.secret_headers import secret_headers_of
from brokenly.store.database import Database
from brokenly.store.sites import require
from brokenly.store.tables.sites import Site

T = TypeVar("T")
_LONGEST = 200
_PASSWORDS = "/wp/v2/users/me/application-passwords"
_NOT_REVOKED = (
    "The application password could not be revoked, and may still work: "
    "revoke it in WordPress, under Users, Profile."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class WordPressConnection:
    saved_at: datetime
    user: str = ""
    name: str = ""
    address: str = ""
    limits: tuple[str, ...] = ()
    problem: str | None = None


def connection(db: Database, settings: Settings, site: Site) -> WordPressConnection | None:
    """As it was saved. WordPress is not asked."""
    if not (saved_at := logins.saved_at(db, site)):
        return None
    try:
        login = logins.login_of(db, settings, site)
    except SecretUnreadable as error:
        return WordPressConnection(saved_at=saved_at, problem=str(error))
    return _described(login, saved_at) if login else None


def test(db: Database, settings: Settings, site: Site) -> WordPressConnection | None:
    saved = connection(db, settings, site)
    if not saved or saved.problem or not (login := logins.login_of(db, settings, site)):
        return saved
    try:
        tested, _ = _asking(db, settings, site, lambda fetcher: sign_in(fetcher, login))
    except Conflict as error:
        return replace(saved, problem=str(error))
    return _described(tested, saved.saved_at)


def connect(
    db: Database, settings: Settings, site: Site, user: str, password: str, issued: bool = False
) -> WordPressConnection:
    """Saves the password only once WordPress has accepted it. `issued`: it came by the authorise flow."""
    user, password = user.strip(), "".join(password.split())
    if not user or len(user) > _LONGEST or ":" in user or not user.isprintable():
        raise InvalidInput("Give the name or email address that you sign in to WordPress with.", "user")
    if not password or len(password) > _LONGEST or not password.isprintable():
        raise InvalidInput(
            "Give an application password. WordPress makes one under Users, Profile.", "password"
        )

    async def tested(fetcher: Fetcher) -> Login:
        root = await find_root(fetcher, site.url, site.typed_by_operator)
        login, _ = await sign_in(fetcher, Login(root=root, user=user, password=password, issued=issued))
        return await _renewed(fetcher, login) if issued else login

    login = _asking(db, settings, site, tested)
    logins.save_login(db, settings, site, login)
    return _described(login, datetime.now(UTC))


def disconnect(db: Database, settings: Settings, site: Site) -> str | None:
    """A password that was made for Brokenly is revoked too. One that was pasted may have other uses.

    It is forgotten in any case. Gives what is left for its owner to do, if it could not be revoked.
    """
    problem = None
    try:
        if (login := logins.login_of(db, settings, site)) and login.issued:
            _asking(db, settings, site, lambda fetcher: _revoke(fetcher, login))
    except (SecretUnreadable, RestError) as error:
        problem = f"{_NOT_REVOKED} {error}"
    logins.forget_login(db, site)
    return problem


def authorise_address(db: Database, settings: Settings, site: Site, success_url: str, reject_url: str) -> str:
    """The page of the site's WordPress on which its user approves Brokenly."""

    async def offered(fetcher: Fetcher) -> str | None:
        root = await find_root(fetcher, site.url, site.typed_by_operator)
        try:
            return (await Rest(fetcher, root).index()).authorise_at
        except RestError as error:
            raise Conflict(f"No WordPress REST API was found at {root}: {error}") from None

    if not (address := _asking(db, settings, site, offered)):
        raise Conflict(PASSWORDS_OFF)
    if urls.registered_domain(urls.host_of(address)) != urls.registered_domain(urls.host_of(site.url)):
        raise Conflict(f"WordPress signs in at {urls.host_of(address)}, so paste a password instead.")
    query = urlencode({"app_name": _password_name(), "success_url": success_url, "reject_url": reject_url})
    return f"{address}{'&' if '?' in address else '?'}{query}"


def _password_name() -> str:
    # Older versions refuse a name that the user already has.
    return f"Brokenly {secrets.token_hex(2)}"


async def _renewed(fetcher: Fetcher, login: Login) -> Login:
    """The authorise flow hands a password over in an address, which logs and browsers keep."""
    with suppress(RestError):
        made = await Rest(fetcher, login.root, login).post(_PASSWORDS, {"name": _password_name()})
        received, login = login, replace(login, password=made["password"])
        await _revoke(fetcher, received)
    return login


async def _revoke(fetcher: Fetcher, login: Login) -> None:
    rest = Rest(fetcher, login.root, login)
    found = await rest.get(f"{_PASSWORDS}/introspect")
    if not isinstance(found, dict) or "uuid" not in found:
        raise RestError("WordPress did not say which password it is.")
    await rest.delete(f"{_PASSWORDS}/{found['uuid']}")


def _described(login: Login, saved_at: datetime) -> WordPressConnection:
    return WordPressConnection(
        saved_at=saved_at, user=login.user, name=login.name, address=login.root, limits=login.limits
    )


def _asking(db: Database, settings: Settings, site: Site, work: Callable[[Fetcher], Awaitable[T]]) -> T:
    require(site, Feature.WORDPRESS)

    def paced(fetcher: Fetcher) -> Awaitable[T]:
        fetcher.pacer.pace_site(site.url, 0)
        return work(fetcher)

    exempt = [site.url] if site.typed_by_operator else []
    return with_fetcher(settings, paced, site.scan_options, exempt, secret_headers_of(db, settings, site))
