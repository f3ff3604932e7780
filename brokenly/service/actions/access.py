"""Who may use the web: users, their passwords and their sessions."""

import hmac
import secrets
import threading
import unicodedata
from base64 import urlsafe_b64encode
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from email_validator import EmailNotValidError, validate_email

from brokenly.model.errors import BrokenlyError, InvalidInput, NotFound
from brokenly.store.accounts import access
from brokenly.store.accounts.accounts import account_named
from brokenly.store.database import Database
from brokenly.store.tables.access import SetupToken, SignInAttempt, User, UserSession
from brokenly.store.tables.accounts import Account

SESSION_LIFE = timedelta(days=30)
SETUP_LIFE = timedelta(days=1)
SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 1000
THROTTLE_MINUTES = 15
# The tight limit is per pair, so that a stranger's guesses do not readily lock the owner out.
MOST_ATTEMPTS = access.Attempts(for_email=50, from_address=30, for_email_from_address=5)

_HASHER = PasswordHasher()
_HASHING = threading.Semaphore(2)  # each hash takes 64 MB


class Throttled(BrokenlyError):
    """Too many wrong passwords of late."""


def add_user(db: Database, account_id: int, email: str, password: str) -> User:
    return access.add_user(db, _new_user(account_id, email, password))


def user_named(db: Database, email: str) -> User:
    if user := access.find_user(db, _folded(email)):
        return user
    raise NotFound(f"There is no user {email}.")


def set_password(db: Database, user: User, password: str) -> None:
    """Signs the user out everywhere, and lifts any throttling."""
    access.set_password_hash(db, user.id, checked_hash(password))
    access.clear_attempts(db, digest_of(user.email))


def setup_path(db: Database) -> str | None:
    """The path of a fresh one-time link that makes the first user, or None once there is one."""
    if access.has_users(db):
        return None
    token = new_token()
    access.add_setup_token(db, SetupToken(digest=digest_of(token), expires_at=datetime.now(UTC) + SETUP_LIFE))
    return f"/setup/{token}"


def check_setup(db: Database, token: str) -> None:
    if not access.may_set_up(db, digest_of(token)):
        raise NotFound(access.SETUP_OVER)


def set_up(db: Database, token: str, email: str, password: str) -> User:
    check_setup(db, token)  # before the cost of a hash
    return access.add_user(db, _new_user(account_named(db).id, email, password), digest_of(token))


def authenticate(db: Database, email: str, password: str, address: str) -> User:
    """`address` is where the request came from."""
    attempt = SignInAttempt(email_digest=digest_of(_folded(email)), address=address[:100])
    recent = access.add_attempt(db, attempt, datetime.now(UTC) - timedelta(minutes=THROTTLE_MINUTES))
    if any(made >= most for made, most in zip(recent, MOST_ATTEMPTS, strict=True)):
        access.drop_attempt(db, attempt.id)
        raise Throttled(f"Too many wrong passwords. Try again in {THROTTLE_MINUTES} minutes.")
    user = access.find_user(db, _folded(email))
    if not user:
        _hash(password)  # takes as long as a wrong password does
    if not user or not _matches(user.password_hash, password):
        raise InvalidInput("The email address or password is wrong.", "password")
    access.clear_attempts(db, attempt.email_digest, attempt.address)
    return user


def start_session(db: Database, user: User) -> str:
    token, expiry = new_token(), datetime.now(UTC) + SESSION_LIFE
    access.add_session(db, UserSession(digest=digest_of(token), user_id=user.id, expires_at=expiry))
    return token


def signed_in(db: Database, token: str) -> tuple[User, Account] | None:
    return access.session_user(db, digest_of(token))


def end_session(db: Database, token: str) -> None:
    access.end_session(db, digest_of(token))


def new_token() -> str:
    return secrets.token_urlsafe(32)


def form_token(session_token: str) -> str:
    """What a form must carry. Only a page that was served to this session can know it."""
    return digest_of(f"form {session_token}")


def form_secret(session_token: str, nonce: str) -> str:
    """As hard to guess as the session, and the same however often one form is sent."""
    return urlsafe_b64encode(hmac.digest(_as_bytes(session_token), _as_bytes(nonce), "sha256")).decode()[:-1]


def checked_email(email: str) -> str:
    try:
        validate_email(
            email.strip(), check_deliverability=False, globally_deliverable=False, test_environment=True
        )
    except EmailNotValidError as error:
        raise InvalidInput(f"That is not an email address. {error}", "email") from None
    return _folded(email)


def checked_hash(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        message = f"A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters."
        raise InvalidInput(message, "password")
    return _hash(password)


def is_named(user: User, email: str) -> bool:
    return user.email == _folded(email)


def _new_user(account_id: int, email: str, password: str) -> User:
    return User(account_id=account_id, email=checked_email(email), password_hash=checked_hash(password))


def _hash(password: str) -> str:
    with _HASHING:
        return _HASHER.hash(_as_bytes(password))


def _matches(password_hash: str, password: str) -> bool:
    try:
        with _HASHING:
            return _HASHER.verify(password_hash, _as_bytes(password))
    except VerificationError:
        return False


def _as_bytes(text: str) -> bytes:
    # Keyboards differ in how they compose accents.
    return unicodedata.normalize("NFC", text).encode(errors="replace")


def _folded(email: str) -> str:
    return unicodedata.normalize("NFC", email.strip().lower())


def digest_of(text: str) -> str:
    # A token's 256 random bits cannot be guessed, so a slow password hash would add nothing.
    return sha256(_as_bytes(text)).hexdigest()
