"""Runs migrations inside the transaction that the caller has opened."""

from typing import Any, Literal

import sqlalchemy as sa
from alembic import context

from brokenly.store.tables.every import METADATA


def _plain_types(kind: str, item: Any, _: object) -> str | Literal[False]:
    """A migration names only SQLAlchemy's types, so that later changes to ours cannot alter it."""
    if kind == "type" and isinstance(item, sa.Enum):
        return f"sa.String({item.length})"
    if kind == "type" and isinstance(item, sa.TypeDecorator):
        return f"sa.{item.impl_instance!r}"
    return False


for table in METADATA.tables.values():
    for index in table.indexes:
        index.dialect_kwargs.update({option: sa.text(value) for option, value in index.info.items()})

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=METADATA,
    render_item=_plain_types,
)
with context.begin_transaction():
    context.run_migrations()
