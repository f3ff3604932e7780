"""Every table. Importing this package completes the metadata that migrations are compared with."""

from brokenly.store.tables import (
    access,
    accounts,
    credentials,
    edits,
    feeds,
    jobs,
    links,
    mail,
    sites,
    suggestions,
    targets,
    tokens,
    traffic,
)

__all__ = [
    "access",
    "accounts",
    "credentials",
    "edits",
    "feeds",
    "jobs",
    "links",
    "mail",
    "sites",
    "suggestions",
    "targets",
    "tokens",
    "traffic",
]
