"""What writing an alert and writing a digest have in common."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from brokenly.model.errors import NotFound
from brokenly.report.content import Content
from brokenly.service.addresses import share_path, site_path, unsubscribe_path
from brokenly.settings import Settings
from brokenly.store.database import Database, StoreUnavailable
from brokenly.store.tables.columns import now
from brokenly.store.tables.mail import Channel, Message, Recipient
from brokenly.store.tables.sites import Site

logger = logging.getLogger(__name__)


def site_page(settings: Settings, site: Site) -> str:
    return settings.link_to(site_path(site.id))


def site_page_for(db: Database, settings: Settings, site: Site, recipient: Recipient) -> str:
    """Someone who cannot sign in gets a read-only page, for as long as they are a recipient."""
    from brokenly.store.accounts.access import users_of  # which a scan with no mail need not load

    if any(recipient.address in user.addresses for user in users_of(db, site.account_id)):
        return site_page(settings, site)
    return settings.link_to(share_path(recipient.view_token))


def mail_to(db: Database, settings: Settings, site: Site, recipient: Recipient, content: Content) -> Message:
    """Not yet stored. An account with no user is run from the command line, perhaps by this recipient."""
    from brokenly.store.accounts.access import users_of

    if content.site_page != site_page(settings, site) and users_of(db, site.account_id):
        content = content.for_a_guest(site.public_name)
    unsubscribe_url = settings.link_to(unsubscribe_path(recipient.token))
    email = content.email(unsubscribe_url)
    return Message(
        account_id=site.account_id,
        site_id=site.id,
        recipient_id=recipient.id,
        channel=Channel.MAIL,
        target=recipient.address,
        subject=email.subject,
        body=email.text,
        html=email.html,
        unsubscribe_url=unsubscribe_url,
        due_at=now(),
    )


@contextmanager
def on_its_own(site: Site) -> Iterator[None]:
    """Trouble with one site's message must not silence every other site."""
    try:
        yield
    except NotFound:
        pass  # the site has just been deleted
    except StoreUnavailable:
        raise
    except Exception:
        logger.exception("could not write a message", extra={"site": site.id})
