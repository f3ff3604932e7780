"""Finds the YouTube key that an account's jobs use."""

from brokenly.model.errors import Conflict
from brokenly.rules.youtube.key import NO_KEY
from brokenly.settings import Settings
from brokenly.store.accounts.credentials import read_secret
from brokenly.store.database import Database

SECRET_NAME = "youtube"


def key_of(db: Database, settings: Settings, account_id: int) -> str:
    """The operator's key serves only the accounts that have none of their own."""
    operators = settings.youtube_key and settings.youtube_key.get_secret_value().strip()
    if key := read_secret(db, settings, account_id, SECRET_NAME) or operators:
        return key
    raise Conflict(NO_KEY)
