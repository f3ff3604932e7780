"""PostgreSQL as it is rented: behind PgBouncer, with few connections, and with options in its URL."""

import os
import secrets
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import psycopg
import pytest
import sqlalchemy as sa

from brokenly.service.notifications import digests
from brokenly.store.database import Database, StoreUnavailable
from tests.support.daemons import free_port, listening, program
from tests.support.scanning import stock_shelf
from tests.support.serving import completed, queue_scan, statuses

pytestmark = pytest.mark.postgres
IDLING = "idle_in_transaction_session_timeout"


def shown(url, *names):
    with closing(Database(url)) as db, db.read() as session:
        return [session.scalar(sa.text(f"SHOW {name}")) for name in names]


@pytest.fixture
def pooled(db):
    """The database's URL through a PgBouncer with its default settings, which pool by session."""
    pgbouncer, port, url = program("pgbouncer"), free_port(), db.url
    password = f"password={url.password}" if url.password else ""
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as file:
        file.write(
            f"[databases]\n* = host={url.host} port={url.port or 5432} user={url.username} {password}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n"
            "unix_socket_dir =\nauth_type = any\n"
        )
        file.flush()
        Path(file.name).chmod(0o644)
        with listening(port, [pgbouncer, file.name], user="nobody" if os.getuid() == 0 else None):
            yield f"postgres://{url.username}@127.0.0.1:{port}/{url.database}"


def test_a_worker_scans_through_pgbouncer(db, account, pooled, internet, start):
    assert shown(pooled, IDLING) == ["20s"]
    stock_shelf(internet, 5)
    start("worker", DATABASE_URL=pooled)
    job = completed(db, queue_scan(db, account))
    assert list(statuses(db, job.site_id).values()) == ["healthy"] * 5


def test_the_urls_own_options_hold(db, settings):
    url = f"{settings.database}?options=-c%20statement_timeout%3D7s"
    assert shown(url, "statement_timeout", IDLING) == ["7s", "20s"]
    assert shown(f"{url}%20-c%20{IDLING}%3D9s", IDLING) == ["9s"]
    with psycopg.connect(Database(url).conninfo) as connection:
        assert connection.execute("SHOW statement_timeout").fetchone() == ("7s",)


def test_a_busy_web_process_and_worker_leave_room_for_a_command_in_twenty_connections(
    db, account, postgres_admin, internet, start, request
):
    role = f"brokenly_{secrets.token_hex(6)}"
    # Of twenty, PostgreSQL keeps three for its administrator, and a command may take five.
    postgres_admin.execute(
        f"CREATE ROLE {role} LOGIN PASSWORD 'secret' CONNECTION LIMIT 12 "
        "IN ROLE pg_read_all_data, pg_write_all_data"
    )
    request.addfinalizer(lambda: postgres_admin.execute(f"DROP ROLE {role}"))
    url = db.url.set(username=role, password="secret").render_as_string(hide_password=False)
    assert start("migrate").wait() == 0
    stock_shelf(internet, 30)
    web, worker = start("serve", "--port", 0, DATABASE_URL=url), start("worker", DATABASE_URL=url)
    address = web.stdout.readline().split()[-1]
    worker.stdout.readline()
    job = queue_scan(db, account)
    with httpx.Client(timeout=60) as client, ThreadPoolExecutor(40) as visitors:
        answers = visitors.map(client.get, [f"{address}/healthz", f"{address}/sign-in"] * 100)
        assert {answer.status_code for answer in answers} == {200}
    assert completed(db, job).links_checked == 30
    assert "too many connections" not in web.log.read_text() + worker.log.read_text()


def test_waiting_in_vain_for_a_connection_names_the_setting(settings):
    with closing(Database(settings.database, connections=1)) as db, db.read() as holder:
        db.engine.pool._timeout = 0.01
        holder.connection()
        with pytest.raises(StoreUnavailable, match="BROKENLY_DATABASE_CONNECTIONS"), db.read() as waiter:
            waiter.connection()


def test_a_digest_needs_one_connection_at_a_time(internet, scan, settings):
    stock_shelf(internet, 2)
    site = scan().site
    with closing(Database(settings.database, connections=1)) as db:
        assert site.domain in digests.preview(db, settings, site).subject
