"""The tables. Those that refer to each other are always loaded; `every.py` has the rest too."""

from brokenly.store.tables import accounts, jobs, sites, targets

__all__ = ["accounts", "jobs", "sites", "targets"]
