"""Column kinds that behave the same on SQLite and PostgreSQL."""

from collections.abc import Callable
from datetime import UTC, datetime
from enum import StrEnum
from hashlib import blake2b
from types import NoneType
from typing import Any, get_args, get_origin, get_type_hints

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}
# SQLite would otherwise give a deleted row's id to the next one, and old addresses would name it.
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}
BIG: Any = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
MAX_ID = 2**31 - 1


class Stored(SQLModel):
    """The base of every table. Rows are never validated, so building their validators can wait."""

    model_config = {"defer_build": True}


class OutsideText(sa.TypeDecorator[str]):
    """Text from users or the web, which may hold what PostgreSQL refuses: NUL and lone surrogates."""

    impl = sa.String
    cache_ok = True

    def bind_processor(self, dialect: sa.Dialect) -> Callable[[str | None], str | None]:
        return _storable


_STORED_AS: dict[type, Any] = {
    str: OutsideText,
    int: BIG,
    bool: sa.Boolean,
    bytes: sa.LargeBinary,
    list: sa.JSON,
}


def _storable(text: str | None) -> str | None:
    return text and text.replace("\0", "").encode(errors="replace").decode()


def now() -> datetime:
    return datetime.now(UTC)


def url_hash(url: str) -> int:
    """URLs are indexed by this, since PostgreSQL refuses long index entries."""
    return int.from_bytes(blake2b(url.encode(errors="replace"), digest_size=8).digest(), signed=True)


def table_of(model: type[SQLModel]) -> sa.Table:
    return SQLModel.metadata.tables[str(model.__tablename__)]


def table_for(name: str, row: type, *keys: sa.Column[Any]) -> sa.Table:
    """For rows that a job holds by the thousand: a slotted dataclass takes a tenth of a model's memory."""
    columns = {column.name: column for column in keys}
    for field, hint in get_type_hints(row).items():
        is_optional = NoneType in get_args(hint)
        kind = get_args(hint)[0] if is_optional else get_origin(hint) or hint
        stored = _enum(kind) if issubclass(kind, StrEnum) else _STORED_AS[kind]
        columns.setdefault(field, sa.Column(field, stored, nullable=is_optional))
    return sa.Table(name, SQLModel.metadata, *columns.values())


def postgres_where(condition: str) -> dict[str, str]:
    """An index's `info`, for migrations. `postgresql_where` would load that dialect at every start."""
    return {"postgresql_where": condition}


def key(big: bool = False) -> Any:
    return Field(default=None, primary_key=True, sa_type=BIG if big else sa.Integer)


def owner(table: str, index: bool = True, **options: Any) -> Any:
    """The row is deleted with the one that this names."""
    return Field(foreign_key=f"{table}.id", ondelete="CASCADE", index=index, **options)


def choice(values: type[StrEnum], **options: Any) -> Any:
    return Field(sa_type=_enum(values), **options)


def _enum(values: type[StrEnum]) -> Any:
    return sa.Enum(
        values, native_enum=False, length=32, values_callable=lambda members: [m.value for m in members]
    )


def text(**options: Any) -> Any:
    return Field(sa_type=OutsideText, **options)


def json(empty: type) -> Any:
    return Field(sa_type=sa.JSON, default_factory=empty)


def stamp() -> Any:
    return Field(default_factory=now)
