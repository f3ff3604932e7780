"""Finds the YouTube key that an account's jobs use."""

from brokenly.model.errors import Conflict
from brokenly.rules.youtube.key import NO_KEY
from brokenly.settings import Settings
from brokenly.store.accounts.accounts import is_default
from brokenly.store.accounts.credentials import read_secret
from brokenly.store.database import Database

SECRET_NAME = "youtube"


def operators_key(db: Database, settings: Settings, account_id: int) -> str | None:
    """Google's terms do not let others use it, and they could spend its quota."""
    key = settings.youtube_key
    return key.get_secret_value().strip() if key and is_default(db, account_id) else None


def key_of(db: Database, settings: Settings, account_id: int) -> str:
    if key := read_secret(db, settings, account_id, SECRET_NAME) or operators_key(db, settings, account_id):
        return key
    raise Conflict(
        NO_KEY + (" That variable serves only the default account." if settings.youtube_key else "")
    )
