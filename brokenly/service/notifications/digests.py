"""Writes digests: on each recipient's schedule, on request, or only to look at."""

import asyncio
from datetime import UTC, datetime, timedelta
from time import monotonic

from brokenly.model.errors import BrokenlyError, Conflict
from brokenly.model.schedule import DigestFrequency
from brokenly.report.content import Email
from brokenly.report.digest import digest_content, has_something_to_say
from brokenly.service.notifications.messages import mail_to, on_its_own, site_page, site_page_for
from brokenly.service.notifications.outbox import NO_SERVER, deliver
from brokenly.settings import Settings
from brokenly.store.accounts import accounts
from brokenly.store.database import Database
from brokenly.store.notifications import digests, outbox, subscribers
from brokenly.store.notifications.digests import Digest, Findings
from brokenly.store.tables.mail import Message, Recipient
from brokenly.store.tables.sites import Site

WEEK, DAY = timedelta(weeks=1), timedelta(days=1)
DIGESTS_AT_A_TIME = 200  # Monday morning must not hold up the scheduler's other work
SECONDS_FOR_ANOTHER_SENDER = 60


def preview(db: Database, settings: Settings, site: Site) -> Email:
    """The digest of the past week, in the account's time zone. Nothing is sent or recorded."""
    found = digests.findings(db, site.id, datetime.now(UTC) - WEEK)
    zone = accounts.get_account(db, site.account_id).time_zone
    return digest_content(site, site_page(settings, site), found, zone).email()


def queue_due_digests(db: Database, settings: Settings) -> None:
    """A slot with nothing to say, a paused site or no mail server passes in silence."""
    for recipient, site in digests.due_recipients(db, DIGESTS_AT_A_TIME):
        with on_its_own(site):
            at, digest = datetime.now(UTC), None
            if settings.smtp_url and not site.paused:
                found = _findings_for(db, recipient, at)
                digest = (
                    _digest(db, settings, site, recipient, found) if has_something_to_say(found) else None
                )
            digests.close_slot(db, recipient, at, digest)


async def send_now(db: Database, settings: Settings, sites: list[Site]) -> list[Message]:
    """Sends one account's digests, whatever they say. What cannot be delivered raises, and stays queued."""
    if not settings.smtp_url:
        raise Conflict(f"{NO_SERVER} --preview shows the digest without one.")
    messages = await asyncio.to_thread(_queue_now, db, settings, sites)
    await deliver(db, settings)
    deadline = monotonic() + SECONDS_FOR_ANOTHER_SENDER
    while left := await asyncio.to_thread(outbox.undelivered, db, messages):
        # One with no error is in the hands of a running service, which shares the outbox.
        if all(message.last_error for message in left) or monotonic() > deadline:
            causes = " ".join(dict.fromkeys(message.last_error or "The server is slow." for message in left))
            raise BrokenlyError(f"{causes} Not sent, and still queued: {len(left):,} of {len(messages):,}.")
        await asyncio.sleep(0.2)
    return messages


def _queue_now(db: Database, settings: Settings, sites: list[Site]) -> list[Message]:
    if all(site.paused for site in sites):
        raise Conflict("A paused site sends nothing. Resume it, or see the digest with --preview.")
    messages = []
    for site in (site for site in sites if not site.paused):
        for recipient in subscribers.list_recipients(db, site.id):
            if recipient.digest is not DigestFrequency.OFF:
                at = datetime.now(UTC)
                digest = _digest(db, settings, site, recipient, _findings_for(db, recipient, at))
                digests.queue_unscheduled(db, recipient, at, digest)
                messages.append(digest.message)
    if not messages:
        raise Conflict("Nobody gets the digest. Add someone with: brokenly site add SITE --notify ADDRESS")
    outbox.hurry_mail(db, sites[0].account_id)
    return messages


def _findings_for(db: Database, recipient: Recipient, at: datetime) -> Findings:
    period = DAY if recipient.digest is DigestFrequency.DAILY else WEEK
    return digests.findings(db, recipient.site_id, recipient.last_digest_at or at - period, recipient)


def _digest(db: Database, settings: Settings, site: Site, recipient: Recipient, found: Findings) -> Digest:
    content = digest_content(site, site_page_for(db, settings, site, recipient), found, recipient.time_zone)
    return Digest(mail_to(db, settings, site, recipient, content), found.problems)
