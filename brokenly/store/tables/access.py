"""Users, their sessions, and what guards signing in. Tokens are stored only as digests."""

from datetime import datetime
from enum import StrEnum

from sqlmodel import Field

from brokenly.rules.urls.urls import host_of
from brokenly.store.tables.columns import NEVER_REUSE_IDS, Stored, choice, key, owner, stamp, text


class User(Stored, table=True):
    __tablename__ = "app_user"
    __table_args__ = NEVER_REUSE_IDS

    id: int = key()
    account_id: int = owner("account")
    email: str = text(unique=True)
    password_hash: str
    created_at: datetime = stamp()

    @property
    def addresses(self) -> set[str]:
        """As it was typed, and with its domain in ASCII, as a recipient's is kept."""
        name, _, domain = self.email.rpartition("@")
        return {self.email, f"{name}@{host_of(f'https://{domain}')}"}


class UserSession(Stored, table=True):
    __tablename__ = "user_session"

    digest: str = Field(primary_key=True)
    user_id: int = owner("app_user")
    expires_at: datetime


class SetupToken(Stored, table=True):
    """Lets its holder make the first user. Each server process prints its own."""

    __tablename__ = "setup_token"

    digest: str = Field(primary_key=True)
    expires_at: datetime


class LinkPurpose(StrEnum):
    INVITATION = "invitation"
    RESET = "reset"


class AccessLink(Stored, table=True):
    """Lets its holder choose a password for one email address, once."""

    __tablename__ = "access_link"
    __table_args__ = NEVER_REUSE_IDS

    id: int = key()
    digest: str = Field(unique=True)
    purpose: LinkPurpose = choice(LinkPurpose)
    account_id: int = owner("account", index=False)
    # Who invited, or whose password it resets. None for the operator's invitation.
    user_id: int | None = owner("app_user", index=False, default=None)
    email: str = text()
    expires_at: datetime


class SignInAttempt(Stored, table=True):
    """Stored before the password is looked at, and removed if it was right."""

    __tablename__ = "sign_in_attempt"

    id: int = key(big=True)
    email_digest: str = Field(index=True)  # people type passwords into the wrong box
    address: str = text(index=True)
    at: datetime = stamp()
