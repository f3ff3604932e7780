"""What can be done about a link or a post. Muting changes who is told, never the verdict."""

from datetime import UTC, datetime, timedelta

from brokenly.model.errors import Conflict, InvalidInput
from brokenly.model.jobs import JobKind
from brokenly.rules.affiliate.cloaks import may_act
from brokenly.rules.urls import urls
from brokenly.service.actions.jobs import new_job
from brokenly.store.database import Database
from brokenly.store.queries import links
from brokenly.store.scanning import jobs, ledger
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.links import LinkRow
from brokenly.store.tables.sites import Site

MAX_SNOOZE_DAYS = 365


def recheck_job(db: Database, site: Site, link: LinkRow) -> Job:
    """Not yet stored."""
    if not link.posts:
        raise Conflict("The link is no longer on any post, so it is not checked.")
    usage = ledger.usage(db, site.account_id)
    if usage.remaining == 0:
        raise Conflict(f"The plan's checks are used up until {usage.resets_at:%Y-%m-%d %H:%M} UTC.")
    return new_job(site, JobKind.RECHECK, link.url, {"max_checks": None})


def rescan_job(site: Site, post: str) -> Job:
    """Not yet stored. `post` is a URL on the site, or a path."""
    url = urls.requestable(urls.resolve(site.url, post.strip()) or "")
    if not url or urls.registered_domain(urls.host_of(url)) != urls.registered_domain(urls.host_of(site.url)):
        raise InvalidInput(f"url: {post[:200]!r} is not a page of {site.domain}.", "url")
    if may_act(url):
        raise InvalidInput("url: sign-in, cart and admin addresses are never requested.", "url")
    return new_job(site, JobKind.RESCAN_POST, url, {"max_checks": None})


def recheck(db: Database, site: Site, link: LinkRow) -> Job:
    return jobs.create_job(db, recheck_job(db, site, link))[0]


def rescan_post(db: Database, site: Site, post: str) -> Job:
    return jobs.create_job(db, rescan_job(site, post))[0]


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
