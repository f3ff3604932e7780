"""Delivers what waits in the outbox. Any number of processes may do so at once."""

import asyncio
import logging
import secrets
from email.headerregistry import Address
from email.utils import parseaddr

from brokenly.model.errors import InvalidInput
from brokenly.net.services import smtp, webhook
from brokenly.report.alert import test_alert
from brokenly.report.content import Email
from brokenly.service.actions.subscribers import check_address
from brokenly.service.notifications.alerts import hook_message
from brokenly.service.notifications.messages import site_page
from brokenly.settings import Settings
from brokenly.store.accounts.credentials import SecretUnreadable
from brokenly.store.database import Database
from brokenly.store.notifications import outbox
from brokenly.store.notifications.hooks import hook_of
from brokenly.store.notifications.subscribers import alert_settings
from brokenly.store.tables.columns import now
from brokenly.store.tables.mail import Channel, Message
from brokenly.store.tables.sites import Site

HOOKS = (Channel.WEBHOOK, Channel.SLACK)
HOOKS_AT_ONCE = 4
NO_SERVER = "No mail server is set. Set BROKENLY_SMTP_URL and BROKENLY_MAIL_FROM."
logger = logging.getLogger(__name__)


async def deliver(db: Database, settings: Settings) -> None:
    """Tries whatever is due. A fault is kept with its message, which is tried again later."""
    due = await asyncio.to_thread(outbox.due_channels, db)
    # A process with no mail server leaves the mail to one that has.
    work = [_send_mail(db, settings)] if Channel.MAIL in due and settings.smtp_url else []
    if due.intersection(HOOKS):
        work += [_post_hooks(db, settings) for _ in range(HOOKS_AT_ONCE)]
    await asyncio.gather(*work)


async def _send_mail(db: Database, settings: Settings) -> None:
    # One call leases, sends and records, so that a shutdown cannot fall between them.
    while await asyncio.to_thread(_send_next_mail, db, settings):
        pass


def _send_next_mail(db: Database, settings: Settings) -> bool:
    message = outbox.lease(db, [Channel.MAIL])
    if not message:
        return False
    try:
        server = _server(settings)
        parts = (message.target, message.subject, message.body, message.html, message.unsubscribe_url)
        smtp.send(server, smtp.Mail(_sender(settings, server), *parts, message.reference, message.created_at))
    except smtp.MailServerFault as fault:
        logger.warning("Mail is delayed. %s", fault)
        outbox.postpone_mail(db, message, str(fault))
        return False
    except smtp.MailRefused as refusal:
        _refused(db, message, refusal)
    else:
        outbox.delivered(db, message)
    return True


def send_at_once(settings: Settings, to: str, email: Email) -> None:
    """For mail that must not wait or be stored. Raises MailServerFault or MailRefused."""
    server, parts = _server(settings), (to, email.subject, email.text, email.html)
    smtp.send(server, smtp.Mail(_sender(settings, server), *parts, "", secrets.token_hex(16), now()))


def _server(settings: Settings) -> smtp.Server:
    if not settings.smtp_url:
        raise smtp.MailServerFault(NO_SERVER)
    return smtp.parse_server(settings.smtp_url.get_secret_value())


def _sender(settings: Settings, server: smtp.Server) -> Address:
    typed = settings.mail_from or (server.user if "@" in server.user else "brokenly@localhost")
    name, address = parseaddr(typed)
    user, _, domain = address.rpartition("@")
    try:
        # Unlike a recipient, a sender may be at a bare host name.
        if not (address.isascii() and user.isalnum() and domain.isalnum()):
            user, _, domain = check_address(address).rpartition("@")
        return Address(name or "Brokenly", user, domain)
    except (InvalidInput, ValueError):
        raise smtp.MailServerFault(f"BROKENLY_MAIL_FROM: {typed[:100]!r} is not a mail address.") from None


async def _post_hooks(db: Database, settings: Settings) -> None:
    while message := await asyncio.to_thread(outbox.lease, db, HOOKS):
        try:
            await _post(db, settings, message)
        except (webhook.WebhookFailed, SecretUnreadable) as failure:
            await asyncio.to_thread(_refused, db, message, failure)
        else:
            await asyncio.to_thread(outbox.delivered, db, message)


def send_test(db: Database, settings: Settings, site: Site, channel: Channel) -> None:
    """Posts to the site's webhook or Slack at once, and raises with the cause if that fails."""
    if channel not in alert_settings(db, site.id).hooks:
        raise InvalidInput("Save an address first.", f"{channel}_url")
    message = hook_message(site, channel, test_alert(site, site_page(settings, site)))
    try:
        asyncio.run(_post(db, settings, message))
    except (webhook.WebhookFailed, SecretUnreadable) as failure:
        raise InvalidInput(str(failure), f"{channel}_url") from None
    outbox.hook_works(db, site.id, channel)


async def _post(db: Database, settings: Settings, message: Message) -> None:
    wanted = await asyncio.to_thread(alert_settings, db, message.site_id)
    if hook := await asyncio.to_thread(hook_of, db, settings, wanted, message.channel):
        await webhook.post(hook.url, message.body, message.reference, hook.secret, settings.allow_private)


def _refused(db: Database, message: Message, error: Exception) -> None:
    logger.warning("A message is delayed. %s", error, extra={"site": message.site_id})
    outbox.refused(db, message, str(error))
