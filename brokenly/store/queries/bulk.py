"""Reads many rows as one JSON value, with a list for each column.

Row by row, Python spends longer on each value than the database does, and holds the GIL meanwhile.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlmodel import Session

from brokenly.store.database import Database


class BulkQuery:
    """Worth keeping, since a wide one takes long to build. Its order is kept."""

    def __init__(self, query: sa.Select[Any]) -> None:
        columns = query.subquery().c
        self._types = [column.type for column in columns]
        self._query = sa.select(_AsLists(*columns))

    def columns(self, session: Session, ids: Iterable[int] = ()) -> list[Iterable[Any]]:
        """`ids` are for its `AmongIds`."""
        lists: Any = session.connection().scalar(self._query, {"ids": ",".join(map(str, ids))})
        return [_typed(values or [], kind) for values, kind in zip(lists, self._types, strict=True)]

    def rows(self, session: Session, ids: Iterable[int]) -> Iterable[tuple[Any, ...]]:
        return zip(*self.columns(session, ids), strict=True)


def ids_of(db: Database, query: sa.Select[Any]) -> list[int]:
    with db.read() as session:
        return list(BulkQuery(query).columns(session)[0])


class AmongIds(sa.sql.functions.FunctionElement[Any]):
    """Whether a column holds one of the ids that the query is run with. They may be any number."""

    inherit_cache = True

    def __init__(self, column: Any) -> None:
        super().__init__(column, sa.bindparam("ids", type_=sa.String))


class _AsLists(sa.sql.functions.FunctionElement[Any]):
    inherit_cache = True
    type = sa.JSON()


@compiles(AmongIds)
def _among_ids(element: AmongIds, compiler: Any, **options: Any) -> str:
    column, ids = (compiler.process(clause, **options) for clause in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each('[' || {ids} || ']'))"
    # As a subquery, or for a long list PostgreSQL reads the whole of each joined table.
    return f"{column} = ANY((SELECT string_to_array({ids}, ','))::bigint[])"


@compiles(_AsLists)
def _as_lists(element: _AsLists, compiler: Any, **options: Any) -> str:
    named = [(compiler.process(column, **options), column.type) for column in element.clauses]
    if compiler.dialect.name == "sqlite":
        values = (f"json({name})" if _is(kind, sa.JSON) else name for name, kind in named)
        return f"json_array({', '.join(f'json_group_array({value})' for value in values)})"
    values = (f"{name} AT TIME ZONE 'UTC'" if _is(kind, sa.DateTime) else name for name, kind in named)
    return f"json_build_array({', '.join(f'json_agg({value})' for value in values)})"


def _typed(values: list[Any], kind: Any) -> Iterable[Any]:
    if _is(kind, sa.DateTime):
        return (text and datetime.fromisoformat(text + "Z") for text in values)
    if _is(kind, sa.Enum):
        return map({None: None, **{one.value: one for one in kind.enum_class}}.__getitem__, values)
    if _is(kind, sa.Boolean):
        return map({0: False, 1: True}.get, values)
    return values


def _is(kind: Any, wanted: type) -> bool:
    return isinstance(getattr(kind, "impl_instance", kind), wanted)
