"""Who hears of a site's changes."""

from brokenly.store.database import Database


def has_listeners(db: Database, site_id: int) -> bool:
    return False
