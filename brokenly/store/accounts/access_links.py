"""One-time links that invite a user or reset a password, known only by their digests."""

import sqlalchemy as sa
from sqlmodel import Session, select

from brokenly.model.errors import Conflict, NotFound
from brokenly.store.accounts.access import insert_user, replace_password
from brokenly.store.accounts.accounts import lock_account
from brokenly.store.database import Database, run
from brokenly.store.tables.access import AccessLink, LinkPurpose, User
from brokenly.store.tables.columns import now, table_of

MOST_INVITATIONS = 50  # open at once in an account
MOST_RESETS = 3  # open at once for a user, so that a stranger cannot flood their mailbox
_links = table_of(AccessLink)
_OVER = {
    LinkPurpose.INVITATION: "This invitation has been used or withdrawn, or has expired. "
    "Sign in, or ask for a new one.",
    LinkPurpose.RESET: "This link has been used or has expired. Sign in, or ask for a new one there.",
}


def add_invitation(db: Database, link: AccessLink) -> bool:
    """It replaces any other to the same address. False if it is there already."""
    with db.write() as session:
        ours = _lock_alike(session, link)
        run(
            session, _links.delete().where(ours, _links.c.email == link.email, _links.c.digest != link.digest)
        )
        if _count(session, ours & (_links.c.email != link.email)) >= MOST_INVITATIONS:
            raise Conflict(f"An account can have {MOST_INVITATIONS} open invitations at most.")
        insert = db.insert_new(_links).values(link.model_dump(exclude={"id"}))
        return session.scalar(insert.returning(_links.c.id)) is not None


def add_reset(db: Database, link: AccessLink) -> bool:
    """False if the user has enough of them."""
    with db.write() as session:
        if _count(session, _lock_alike(session, link) & (_links.c.user_id == link.user_id)) >= MOST_RESETS:
            return False
        session.add(link)
        return True


def open_link(db: Database, purpose: LinkPurpose, digest: str) -> AccessLink:
    with db.read() as session:
        return _open_link(session, purpose, digest)


def use_link(db: Database, link: AccessLink, password_hash: str) -> User:
    """Making the user, or replacing their password, is what ends the link."""
    with db.write() as session:
        lock_account(session, link.account_id)
        _open_link(session, link.purpose, link.digest)
        if link.purpose is LinkPurpose.RESET and link.user_id:
            replace_password(session, link.user_id, password_hash)
            return session.get_one(User, link.user_id)
        user = User(account_id=link.account_id, email=link.email, password_hash=password_hash)
        return insert_user(db, session, user)


def invitations(db: Database, account_id: int) -> list[AccessLink]:
    query = select(AccessLink).where(_of(account_id, LinkPurpose.INVITATION), _links.c.expires_at > now())
    with db.read() as session:
        return list(session.exec(query.order_by(_links.c.email)))


def withdraw(db: Database, account_id: int, purpose: LinkPurpose, link_id: int) -> None:
    with db.write() as session:
        if not run(session, _links.delete().where(_of(account_id, purpose), _links.c.id == link_id)).rowcount:
            raise NotFound(f"There is no {purpose} {link_id}.")


def _open_link(session: Session, purpose: LinkPurpose, digest: str) -> AccessLink:
    link = session.exec(select(AccessLink).where(_links.c.digest == digest)).first()
    if not link or link.purpose is not purpose or link.expires_at <= now():
        raise NotFound(_OVER[purpose])
    return link


def _lock_alike(session: Session, link: AccessLink) -> sa.ColumnElement[bool]:
    """Picks out the account's open links of the same purpose, having deleted those that have expired."""
    lock_account(session, link.account_id)
    alike = _of(link.account_id, link.purpose)
    run(session, _links.delete().where(alike, _links.c.expires_at <= now()))
    return alike


def _of(account_id: int, purpose: LinkPurpose) -> sa.ColumnElement[bool]:
    return (_links.c.account_id == account_id) & (_links.c.purpose == purpose)


def _count(session: Session, which: sa.ColumnElement[bool]) -> int:
    return session.scalar(sa.select(sa.func.count(_links.c.id)).where(which)) or 0
