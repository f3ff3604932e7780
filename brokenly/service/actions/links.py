"""What can be done about a link or a post. Muting changes who is told, never the verdict."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

from brokenly.model.errors import Conflict, InvalidInput
from brokenly.model.jobs import JobKind
from brokenly.model.site_kinds import Feature, SiteKind
from brokenly.rules.affiliate.cloaks import may_act
from brokenly.rules.urls import urls
from brokenly.rules.urls.channel_address import video_at, watch_url
from brokenly.rules.urls.mistyped import corrected
from brokenly.service.actions.jobs import follow_up
from brokenly.store.database import Database
from brokenly.store.queries import links
from brokenly.store.scanning import jobs, ledger
from brokenly.store.sites import refuse_server_files, require
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.links import LinkRow
from brokenly.store.tables.sites import Site

MAX_SNOOZE_DAYS = 365


def recheck_job(db: Database, site: Site, link: LinkRow) -> Job:
    """Not yet stored."""
    if not link.posts:
        raise Conflict(f"The link is no longer on the {site.kind.words.site}, so it is not checked.")
    usage = ledger.usage(db, site.account_id)
    if usage.remaining == 0:
        raise Conflict(f"The plan's checks are used up until {usage.resets_at:%Y-%m-%d %H:%M} UTC.")
    return follow_up(db, site, JobKind.RECHECK, link.url, max_checks=None)


def rescan_job(db: Database, site: Site, post: str) -> Job:
    """Not yet stored. `post` is a URL on the site, a path, or a video's address."""
    require(site, Feature.RESCAN)
    if site.path:
        url = _file_in(site.path, post)
    elif site.kind is SiteKind.YOUTUBE:
        url = _video(post)
    else:
        url = _page_of(site, post)
    return follow_up(db, site, JobKind.RESCAN_POST, url, max_checks=None)


def _file_in(folder: Path, post: str) -> str:
    """From the working directory if that is in the folder, or else from the folder itself."""
    path = Path(os.path.abspath(post))  # noqa: PTH100  # by its spelling alone: the source minds links
    if not path.is_relative_to(folder) or not os.path.lexists(path):
        path = Path(os.path.normpath(folder / post))
    if not path.is_relative_to(folder) or path == folder:
        raise InvalidInput(f"url: {post[:200]!r} is not a file in that folder.", "url")
    return path.relative_to(folder).as_posix()


def _video(post: str) -> str:
    typed = post.strip()
    if not (video := video_at(corrected(typed) or typed) or video_at(f"https://youtu.be/{typed}")):
        raise InvalidInput(f"url: {post[:200]!r} is not the address of a video.", "url")
    return watch_url(video)


def _page_of(site: Site, post: str) -> str:
    url = urls.requestable(urls.resolve(site.url, post.strip()) or "")
    if not url or urls.registered_domain(urls.host_of(url)) != urls.registered_domain(urls.host_of(site.url)):
        raise InvalidInput(f"url: {post[:200]!r} is not a page of {site.name}.", "url")
    if may_act(url):
        raise InvalidInput("url: sign-in, cart and admin addresses are never requested.", "url")
    return url


def recheck(db: Database, site: Site, link: LinkRow) -> Job:
    return jobs.create_job(db, recheck_job(db, site, link))[0]


def rescan_post(db: Database, site: Site, post: str) -> Job:
    refuse_server_files(site)
    return jobs.create_job(db, rescan_job(db, site, post))[0]


def ignore(db: Database, link: LinkRow) -> None:
    links.set_muting(db, link.target_id, ignored=True, snoozed_until=None)


def snooze(db: Database, link: LinkRow, days: int) -> None:
    if not 1 <= days <= MAX_SNOOZE_DAYS:
        raise InvalidInput(f"days: snooze for 1 to {MAX_SNOOZE_DAYS} days.", "days")
    links.set_muting(
        db, link.target_id, ignored=False, snoozed_until=datetime.now(UTC) + timedelta(days=days)
    )


def unmute(db: Database, link: LinkRow) -> None:
    links.set_muting(db, link.target_id, ignored=False, snoozed_until=None)
