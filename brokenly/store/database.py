"""Opens SQLite or PostgreSQL, and hands out transactions."""

import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import orjson
import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.errors import BrokenlyError, InvalidInput, NotFound
from brokenly.settings import DEFAULT_CONNECTIONS
from brokenly.store.tables.columns import MAX_ID

T = TypeVar("T")
_CHUNK = 2000
_PRAGMAS = ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON", "cache_size = -8000")
# A frozen process must not keep the rows that it has locked. Poolers refuse this as a start-up option.
_LIMIT_IDLING = (
    "SELECT set_config(name, '20s', false) FROM pg_settings "
    "WHERE name = 'idle_in_transaction_session_timeout' AND source <> 'client'"
)


class StoreUnavailable(BrokenlyError):
    """The database cannot be reached or written. It may come back."""


class Database:
    def __init__(self, address: str, connections: int = DEFAULT_CONNECTIONS) -> None:
        """`connections` is the most that it holds to PostgreSQL. Further transactions wait their turn."""
        self.url = url_of(address)
        self.is_postgres = self.url.get_backend_name() == "postgresql"
        self.engine = sa.create_engine(
            self.url,
            json_serializer=lambda value: orjson.dumps(value).decode(),
            json_deserializer=orjson.loads,
            hide_parameters=True,
            pool_size=connections,
            max_overflow=0 if self.is_postgres else 15,
            pool_pre_ping=self.is_postgres,
            connect_args={} if self.is_postgres else {"timeout": 60},
        )
        # At the latest on exit, since closing is what moves SQLite's log into the one file that people copy.
        weakref.finalize(self, self.engine.dispose)
        # SQLite's own wait for its one writer polls, and can starve a thread.
        self._writer: AbstractContextManager[Any] = nullcontext() if self.is_postgres else threading.Lock()
        if not self.is_postgres:
            _create_private_file(Path(self.url.database or ""))
        sa.event.listen(self.engine, "connect", _prepare_postgres if self.is_postgres else _prepare_sqlite)

    def __str__(self) -> str:
        """Where it is, with no password."""
        url = self.url
        return (
            f"{url.host or 'localhost'}:{url.port or 5432}/{url.database}"
            if self.is_postgres
            else str(url.database)
        )

    @property
    def conninfo(self) -> str:
        """For a library that connects to PostgreSQL by itself. libpq would misread a space in our URL."""
        from psycopg.conninfo import make_conninfo

        options = dict(self.engine.dialect.create_connect_args(self.url)[1])
        options.pop("context", None)  # SQLAlchemy's own adapters
        return make_conninfo(**options)

    @contextmanager
    def read(self) -> Iterator[Session]:
        try:
            with Session(self.engine, expire_on_commit=False) as session:
                yield session
        except sa.exc.TimeoutError as error:
            raise StoreUnavailable(
                f"Every connection to the database at {self} stayed busy. "
                "If this repeats, raise BROKENLY_DATABASE_CONNECTIONS."
            ) from error
        except sa.exc.DBAPIError as error:
            unusable = isinstance(error, sa.exc.OperationalError) or type(error) is sa.exc.DatabaseError
            if unusable or error.connection_invalidated:
                cause = str(error.orig).splitlines()[0]
                raise StoreUnavailable(f"Cannot use the database at {self}: {cause}") from error
            raise

    @contextmanager
    def snapshot(self) -> Iterator[Session]:
        """Every query in it sees the same moment."""
        with self.read() as session:
            begin = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ" if self.is_postgres else "BEGIN"
            session.connection().exec_driver_sql(begin)
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Commits on leaving, unless an exception is raised."""
        with self._writer, self.read() as session:
            if not self.is_postgres:
                session.connection().exec_driver_sql("BEGIN IMMEDIATE")
            yield session
            session.commit()

    def insert_new(self, table: sa.Table) -> sa.Insert:
        """An insert that passes over rows which are there already."""
        dialect = import_module(f"sqlalchemy.dialects.{self.engine.dialect.name}")
        statement: sa.Insert = dialect.insert(table).on_conflict_do_nothing()
        return statement

    def close(self) -> None:
        self.engine.dispose()


def run(session: Session, statement: Any, rows: Sequence[dict[str, Any]] | None = None) -> Any:
    """Executes a Core statement, once or for each of `rows`."""
    if rows is not None and not rows:
        return None
    return session.connection().execute(statement, rows)


def insert_each(session: Session, table: sa.Table, rows: Iterable[dict[str, Any]]) -> None:
    """A chunk at a time, so that a generator's rows are never all in memory."""
    waiting = iter(rows)
    while some := list(islice(waiting, _CHUNK)):
        run(session, table.insert(), some)


def row_by_id(session: Session, table: type[T], row_id: int) -> T | None:
    """For an id from outside, which may be too large for the column."""
    return session.get(table, row_id) if 0 < row_id <= MAX_ID else None


def owned_row(session: Session, table: type[T], row_id: int, called: str, **owner: int) -> T:
    """Another owner's row is as missing as one that does not exist."""
    row = row_by_id(session, table, row_id)
    if not row or any(getattr(row, column) != value for column, value in owner.items()):
        raise NotFound(f"There is no {called} {row_id}.")
    return row


def update_each(session: Session, table: sa.Table, rows: dict[int, dict[str, Any]], by: Any = None) -> None:
    """Sets each row's own values, with one statement for all rows that set the same columns."""
    alike: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for row_id, values in rows.items():
        alike.setdefault(tuple(values), []).append({"row_id": row_id, **values})
    statement = table.update().where((table.c.id if by is None else by) == sa.bindparam("row_id"))
    for group in alike.values():
        for some in in_chunks(group):  # SQLAlchemy makes several copies of what it is given
            run(session, statement, some)


def in_chunks(values: Sequence[T], size: int = _CHUNK) -> Iterator[Sequence[T]]:
    """Both databases bound the parameters of one statement."""
    return (values[start : start + size] for start in range(0, len(values), size))


def url_of(address: str) -> sa.URL:
    try:
        url = sa.make_url(address)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return _postgres_url(url)
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:") and not url.query:
        try:
            return url.set(drivername="sqlite", database=str(Path(str(url.database)).expanduser()))
        except RuntimeError:
            raise InvalidInput("DATABASE_URL names a home folder that does not exist.") from None
    raise InvalidInput(
        "DATABASE_URL must look like sqlite:///path/to/file.db or postgresql://user@host/name."
    )


def _postgres_url(url: sa.URL) -> sa.URL:
    from psycopg.pq import Conninfo

    # The rest of the password would be taken for the host, and shown in errors.
    if "@" in f"{url.host}{url.database}":
        raise InvalidInput("DATABASE_URL: write each @ in the password as %40.")
    if unknown := set(url.query) - {option.keyword.decode() for option in Conninfo.get_defaults()}:
        raise InvalidInput(f"DATABASE_URL: PostgreSQL has no connection option {min(unknown)!r}.")
    return url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query})


def _create_private_file(path: Path) -> None:
    # Only when absent: closing a file drops the locks that this process's SQLite holds on it.
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
    except OSError as error:
        raise StoreUnavailable(f"Cannot create the database at {path}: {error.strerror}") from error


def _prepare_postgres(connection: Any, _: object) -> None:
    connection.execute(_LIMIT_IDLING)
    connection.execute("SET jit = off")  # compiling a query takes longer than any of ours runs
    connection.commit()


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # transactions begin when we say so
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
