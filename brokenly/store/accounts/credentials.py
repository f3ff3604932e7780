"""Keeps an account's secrets, encrypted with a key that is not in the database."""

import secrets
from base64 import urlsafe_b64encode
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from hashlib import scrypt
from pathlib import Path
from tempfile import NamedTemporaryFile

import sqlalchemy as sa
from cryptography.fernet import Fernet, InvalidToken
from sqlmodel import col, select

from brokenly.model.errors import Conflict
from brokenly.settings import Settings
from brokenly.store.accounts.accounts import lock_account
from brokenly.store.database import Database, run
from brokenly.store.tables.credentials import SealedSecret

KEY_FILE = "secret.key"


class SecretUnreadable(Conflict):
    """The key is missing, or is not the one that the secret was saved with."""


def sealed(db: Database, settings: Settings, secret: str) -> str:
    return _cipher(_key(db, settings) or _make_key(db, settings)).encrypt(secret.encode()).decode()


def unsealed(db: Database, settings: Settings, token: str, thing: str = "credential") -> str:
    if key := _key(db, settings):
        with suppress(InvalidToken):
            return _cipher(key).decrypt(token).decode()
    elif db.is_postgres:
        raise SecretUnreadable(
            f"The saved {thing} cannot be decrypted: on PostgreSQL the key comes only from "
            f"BROKENLY_SECRET_KEY. If you moved from SQLite, set it to the text in {KEY_FILE}, "
            "in the old data folder, for every process."
        )
    raise SecretUnreadable(
        f"The saved {thing} cannot be decrypted: the key (BROKENLY_SECRET_KEY, or the file "
        f"{KEY_FILE} in the data folder) is missing or has changed. "
        f"Put the old key back, or enter the {thing} again."
    )


def save_secret(db: Database, settings: Settings, account_id: int, name: str, secret: str) -> None:
    row = SealedSecret(account_id=account_id, name=name, sealed=sealed(db, settings, secret))
    with db.write() as session:
        lock_account(session, account_id)
        run(session, sa.delete(SealedSecret).where(_is(account_id, name)))
        session.add(row)


def read_secret(db: Database, settings: Settings, account_id: int, name: str) -> str | None:
    with db.read() as session:
        token = session.exec(select(SealedSecret.sealed).where(_is(account_id, name))).first()
    return None if token is None else unsealed(db, settings, token)


def forget_secret(db: Database, account_id: int, name: str) -> None:
    with db.write() as session:
        run(session, sa.delete(SealedSecret).where(_is(account_id, name)))


def secret_names(db: Database, account_id: int) -> dict[str, datetime]:
    """What the account has saved, and when. It needs no key."""
    query = select(SealedSecret.name, SealedSecret.saved_at).where(SealedSecret.account_id == account_id)
    with db.read() as session:
        return dict(sorted(session.exec(query)))


def _is(account_id: int, name: str) -> sa.ColumnElement[bool]:
    return sa.and_(col(SealedSecret.account_id) == account_id, col(SealedSecret.name) == name)


@lru_cache(maxsize=4)
def _cipher(key: bytes) -> Fernet:
    # The key may be a phrase that someone chose, so guessing it is made slow.
    return Fernet(urlsafe_b64encode(scrypt(key, salt=b"brokenly credentials", n=2**14, r=8, p=1, dklen=32)))


def _key(db: Database, settings: Settings) -> bytes | None:
    if settings.secret_key:
        return settings.secret_key.get_secret_value().strip().encode()
    if db.is_postgres:
        return None
    path = settings.data_dir / KEY_FILE
    try:
        return path.read_bytes().strip()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SecretUnreadable(f"Cannot read the key file {path}: {error.strerror}.") from error


def _make_key(db: Database, settings: Settings) -> bytes:
    if db.is_postgres:
        raise Conflict(
            "Secrets are stored encrypted, and on PostgreSQL that needs BROKENLY_SECRET_KEY. "
            "Set it to the same long random text for every Brokenly process (after a move from SQLite, "
            f"to the text in {KEY_FILE}), then save again."
        )
    path = settings.data_dir / KEY_FILE
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Linked into place when whole, so two processes agree on one key. Only its owner can read it.
        with NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(32), file=draft, flush=True)
            path.hardlink_to(Path(draft.name))
        return path.read_bytes().strip()
    except OSError as error:
        raise Conflict(
            f"Cannot make the key file {path}: {error.strerror}. Set BROKENLY_SECRET_KEY instead."
        ) from error
