"""Encrypts what the first release stored in the clear. A migration cannot, since it has no key."""

import logging

import sqlalchemy as sa

from brokenly.model.errors import BrokenlyError
from brokenly.settings import Settings
from brokenly.store.database import Database
from brokenly.store.tables.columns import table_of
from brokenly.store.tables.mail import SEALED, AlertSettings

_ALERTS = table_of(AlertSettings).c
_IS_CLEAR = ~_ALERTS.webhook_url.startswith(SEALED) | ~_ALERTS.slack_url.startswith(SEALED)
logger = logging.getLogger(__name__)


def seal_clear_secrets(db: Database, settings: Settings) -> None:
    """Where no key can be had they stay as they are, and go on working."""
    with db.read() as session:
        if not session.scalar(sa.select(sa.exists().where(_IS_CLEAR))):
            return

    from brokenly.store.notifications.hooks import seal_rows  # which most starts need not load

    try:
        seal_rows(db, settings, _IS_CLEAR)
        if not db.is_postgres:  # or the file's unused pages would still hold them
            with db.read() as session:
                session.connection().exec_driver_sql("VACUUM")
                session.connection().exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    except BrokenlyError as error:
        logger.warning("Webhook and Slack addresses are still stored in the clear. %s", error)
