"""Every table. Importing this package completes the metadata that migrations are compared with."""

from brokenly.store.tables import accounts, jobs, links, sites

__all__ = ["accounts", "jobs", "links", "sites"]
