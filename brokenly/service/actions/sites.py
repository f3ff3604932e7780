"""Adding and changing sites, for the command line, the web and the API alike."""

import os
import secrets
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from brokenly.model.errors import BrokenlyError, InvalidInput, NotFound
from brokenly.model.schedule import Interval
from brokenly.model.site_kinds import SiteKind
from brokenly.rules.calendar import next_scan
from brokenly.rules.options import site_options
from brokenly.rules.urls import urls
from brokenly.rules.urls.channel_address import channel_at
from brokenly.rules.urls.site_address import SiteAddress, is_path, parse_site
from brokenly.settings import Settings, read_settings
from brokenly.store import sites
from brokenly.store.channels import known_channel
from brokenly.store.database import Database
from brokenly.store.tables.sites import Site

DEFAULT_INTERVAL = Interval.WEEKLY


def add_site(db: Database, account_id: int, typed: str, by_operator: bool = False) -> tuple[Site, bool]:
    """The site, with no schedule yet, and whether it is new.

    `by_operator` means typed on the command line, which exempts the host from the private-address guard,
    and lets it be a path.
    """
    if by_operator and is_path(typed):
        with suppress(NotFound):  # if it has gone missing, that is for its scan to tell
            return site_named(db, account_id, typed), False
        address = _on_disk(_full_path(typed))
    else:
        address = parse_site(typed)
        if address.kind is SiteKind.YOUTUBE:
            from brokenly.service.actions.youtube import add_channel  # it loads all that makes requests

            return add_channel(db, read_settings(), account_id, channel_at(address.url))
        if address.kind is SiteKind.LIST:  # only an upload adds one
            return site_named(db, account_id, typed), False
    new = Site(account_id=account_id, typed_by_operator=by_operator, **asdict(address))
    site, is_new = sites.add_site(db, new)
    if by_operator and not site.typed_by_operator:
        site = sites.change_site(db, site.id, typed_by_operator=True)
    return site, is_new


@contextmanager
def site_on_trial(
    db: Database, account_id: int, typed: str, by_operator: bool = False
) -> Iterator[tuple[Site, bool]]:
    """As `add_site`, but a new one is not kept if the block fails: its name may have been mistyped."""
    site, is_new = add_site(db, account_id, typed, by_operator)
    try:
        yield site, is_new
    except BrokenlyError:
        if is_new:
            sites.delete_site(db, site.id)
        raise


def watch_site(db: Database, account_id: int, typed: str) -> Site:
    """Adds a site for the operator. A bare domain does not replace the sitemap that it is watched by."""
    site, _ = add_site(db, account_id, typed, by_operator=True)
    if not site.home:
        return site
    url = parse_site(typed).url
    if url == site.url or (site.interval and _is_home(url) and not _is_home(site.url)):
        return site
    return sites.change_site(db, site.id, url=url)


def note_scanned_address(db: Database, site: Site, url: str) -> Site:
    """A scan from the site's address retires what it does not find, so a part must not pass for the whole.

    A site known only by one sitemap or post becomes the whole site once any other address is scanned.
    """
    keeps_its_own = not _is_home(url) if _is_home(site.url) else site.interval is not None
    if url == site.url or keeps_its_own:
        return site
    return sites.change_site(db, site.id, url=_home_of(url))


def site_named(db: Database, account_id: int, typed: str) -> Site:
    if is_path(typed):
        try:
            return sites.site_at(db, account_id, str(_full_path(typed)))
        except NotFound as error:
            raise NotFound(f"{error} Scan it first.") from None
    address = parse_site(typed)
    channel = address.kind is SiteKind.YOUTUBE and known_channel(db, account_id, channel_at(address.url))
    return channel or sites.site_at(db, account_id, address.domain)


def set_options(db: Database, site: Site, changes: Mapping[str, Any], by_operator: bool = False) -> Site:
    if changes and not by_operator:
        sites.refuse_server_files(site)
    options = site_options(site.options, changes)
    return sites.change_site(db, site.id, options=options.model_dump(mode="json", exclude_defaults=True))


def set_schedule(
    db: Database, site: Site, interval: Interval | None, paused: bool = False, by_operator: bool = False
) -> Site:
    """With no interval, the site is scanned only when asked. An unchanged interval keeps its slots."""
    if (interval, paused) == (site.interval, site.paused):
        return site
    if interval and not paused and not by_operator:
        sites.refuse_server_files(site)
    now = datetime.now(UTC)
    anchor = site.scheduled_from if interval is site.interval else now
    next_at = next_scan(anchor, interval, now) if interval and not paused else None
    return sites.change_site(
        db, site.id, interval=interval, paused=paused, scheduled_from=anchor, next_scan_at=next_at
    )


def scan_at_next_tick(db: Database, site: Site) -> None:
    """Brings a new site's first scheduled scan forward to now."""
    if site.next_scan_at and not site.last_scan_at:
        sites.change_site(db, site.id, next_scan_at=datetime.now(UTC))


def schedule_of(site: Site) -> str:
    if site.paused:
        return "paused"
    return f"scanned {site.interval.label.lower()}" if site.interval else "scanned only when asked"


def share(db: Database, site: Site) -> str:
    """The token of the site's read-only status page, made if there is none."""
    if site.share_token:
        return site.share_token
    token = secrets.token_urlsafe(24)
    sites.change_site(db, site.id, share_token=token)
    return token


def unshare(db: Database, site: Site) -> None:
    sites.change_site(db, site.id, share_token=None)


def delete_site(db: Database, settings: Settings, site: Site) -> str | None:
    """Gives what is left for its owner to do, if its WordPress password could not be revoked."""
    from brokenly.service.actions import wordpress  # it loads all that makes requests

    problem = wordpress.disconnect(db, settings, site)
    sites.delete_site(db, site.id)
    return problem


def _full_path(typed: str) -> Path:
    """A list keeps its own name, since a link such as latest.csv may lead to another file each week."""
    path = Path(os.path.expanduser(typed))  # noqa: PTH111  # pathlib's raises for an unknown user
    if os.path.isdir(path):  # noqa: PTH112  # pathlib's raises where it may not look
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(path.parent), path.name)


def _on_disk(path: Path) -> SiteAddress:
    try:
        is_folder = stat.S_ISDIR(path.stat().st_mode)
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from None
    return SiteAddress(str(path), path.as_uri(), SiteKind.FOLDER if is_folder else SiteKind.LIST)


def _home_of(url: str) -> str:
    return urls.origin_of(url) + "/"


def _is_home(url: str) -> bool:
    return url == _home_of(url)
