"""Every table, for backups and migrations. Other commands load only those that they use."""

from importlib import import_module
from pkgutil import iter_modules

from sqlmodel import SQLModel

from brokenly.store import tables

for module in iter_modules(tables.__path__, f"{tables.__name__}."):
    import_module(module.name)

METADATA = SQLModel.metadata
