"""A database of its own for a benchmark, on the server that `scripts/with-postgres` starts."""

import os
import secrets
import sys
from contextlib import contextmanager

import psycopg
import sqlalchemy as sa


@contextmanager
def empty_database():
    """Gives its address."""
    server = os.environ.get("TEST_POSTGRES_URL") or sys.exit("Run this under scripts/with-postgres.")
    name = f"brokenly_benchmark_{secrets.token_hex(4)}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield sa.make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def vacuum(address):
    """As the server would have, long since, of a site that has been scanned for months."""
    with psycopg.connect(address, autocommit=True) as connection:
        connection.execute("VACUUM ANALYZE")
