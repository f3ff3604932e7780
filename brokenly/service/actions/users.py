"""An account's people: inviting them, resetting a forgotten password, and removing them."""

import logging
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from brokenly.model.errors import BrokenlyError, Conflict, InvalidInput, NotFound
from brokenly.report.access_mail import invitation_mail, reset_mail
from brokenly.service.actions.access import checked_email, checked_hash, digest_of, new_token, user_named
from brokenly.service.addresses import access_path
from brokenly.service.notifications.outbox import send_at_once
from brokenly.settings import Settings
from brokenly.store.accounts import access, access_links
from brokenly.store.accounts.tokens import tokens_ending_with
from brokenly.store.database import Database
from brokenly.store.notifications import subscribers
from brokenly.store.tables.access import AccessLink, LinkPurpose, User
from brokenly.store.tables.mail import Recipient
from brokenly.store.tables.sites import Site
from brokenly.store.tables.tokens import ApiToken

INVITATION_LIFE, RESET_LIFE = timedelta(days=7), timedelta(hours=1)
logger = logging.getLogger(__name__)


class Invited(NamedTuple):
    email: str
    path: str
    is_new: bool


class Belongings(NamedTuple):
    """What else lets a user see or change the account."""

    tokens: list[ApiToken]
    subscriptions: list[tuple[Recipient, Site]]


def invite(
    db: Database, account_id: int, email: str, by: User | None = None, secret: str | None = None
) -> Invited:
    """The link ends with `by`. Asking again with the same `secret` makes no second one."""
    email, secret = checked_email(email), secret or new_token()
    if (user := access.find_user(db, email)) and user.account_id == account_id:
        raise InvalidInput(f"{email} is a user of this account already.", "email")
    link = AccessLink(
        digest=digest_of(secret),
        purpose=LinkPurpose.INVITATION,
        account_id=account_id,
        user_id=by.id if by else None,
        email=email,
        expires_at=datetime.now(UTC) + INVITATION_LIFE,
    )
    return Invited(email, access_path(link.purpose, secret), access_links.add_invitation(db, link))


def mail_invitation(settings: Settings, invited: Invited, by: User) -> None:
    mail = invitation_mail(by.email, settings.link_to(invited.path), INVITATION_LIFE)
    send_at_once(settings, invited.email, mail)


def mail_reset_link(db: Database, settings: Settings, email: str) -> None:
    """Tells the caller nothing, since a stranger must not learn who is a user."""
    try:
        user, secret = user_named(db, email), new_token()
    except NotFound:
        return
    link = AccessLink(
        digest=digest_of(secret),
        purpose=LinkPurpose.RESET,
        account_id=user.account_id,
        user_id=user.id,
        email=user.email,
        expires_at=datetime.now(UTC) + RESET_LIFE,
    )
    if not access_links.add_reset(db, link):
        return
    # Never the address that the request came by, which its sender chooses.
    url = settings.link_to(access_path(link.purpose, secret))
    try:
        send_at_once(settings, user.email, reset_mail(url, RESET_LIFE))
    except BrokenlyError as error:
        logger.warning("A link to reset a password was not sent. %s", error)
        access_links.withdraw(db, link.account_id, link.purpose, link.id)


def open_link(db: Database, purpose: LinkPurpose, secret: str) -> AccessLink:
    return access_links.open_link(db, purpose, digest_of(secret))


def use_link(db: Database, purpose: LinkPurpose, secret: str, password: str) -> User:
    user = access_links.use_link(db, open_link(db, purpose, secret), checked_hash(password))
    access.clear_attempts(db, digest_of(user.email))
    return user


def colleague(db: Database, account_id: int, user_id: int) -> User:
    for user in access.users_of(db, account_id):
        if user.id == user_id:
            return user
    raise NotFound(f"There is no user {user_id}.")


def belongings(db: Database, user: User) -> Belongings:
    subscriptions = subscribers.subscriptions_of(db, user.account_id, user.addresses)
    return Belongings(tokens_ending_with(db, user), subscriptions)


def remove(db: Database, user: User, by: User | None = None, keep_mail: bool = False) -> Belongings:
    """A recipient's mail has links that open the site, so it stops too. Gives what has ended."""
    if by and by.id == user.id:
        raise Conflict("You cannot remove yourself. Another user can.")
    theirs = belongings(db, user)
    access.remove_user(db, user, by)
    if keep_mail:
        return Belongings(theirs.tokens, [])
    for recipient, site in theirs.subscriptions:
        subscribers.remove_recipient(db, site.id, recipient.id)
    return theirs
