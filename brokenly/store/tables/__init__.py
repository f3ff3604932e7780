"""Every table. Importing this package completes the metadata that migrations are compared with."""

from brokenly.store.tables import access, accounts, jobs, links, mail, sites, tokens

__all__ = ["access", "accounts", "jobs", "links", "mail", "sites", "tokens"]
