"""`brokenly serve`, `brokenly worker` and `brokenly migrate`."""

from typing import Annotated

from typer import Option

from brokenly.cli.output import say
from brokenly.cli.session import open_session, run_async
from brokenly.model.errors import InvalidInput

Host = Annotated[str, Option(help="The address to listen on.")]
Port = Annotated[int, Option(min=0, max=65535, envvar="PORT", help="The port to listen on.")]


def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    with_worker: Annotated[bool, Option("--worker/--no-worker", help="Run jobs in this process too.")] = True,
) -> None:
    """Run the web, the scheduler and the jobs."""
    from brokenly.service.actions.access import setup_path
    from brokenly.service.workers.background import unattended
    from brokenly.service.workers.context import open_context
    from brokenly.service.workers.logs import start_logging
    from brokenly.web import server
    from brokenly.web.app import create_app

    start_logging()
    settings, db, _ = open_session()
    listener = server.listen(host, port)
    if not settings.base_url:
        settings = settings.model_copy(update={"base_url": server.address_of(listener)})
    app = create_app(db, settings)
    say(f"Brokenly is at {server.address_of(listener)}")
    if path := setup_path(db):
        say(f"Make the first user at this one-time address: {settings.link_to(path)}")
    run_async(server.serve(app, listener, unattended(open_context(db, settings), with_worker)))


def worker() -> None:
    """Run jobs from a PostgreSQL database. Any number may run, on any machines."""
    from brokenly.service.workers.background import unattended
    from brokenly.service.workers.context import open_context
    from brokenly.service.workers.logs import start_logging
    from brokenly.service.workers.signals import until_signal

    settings, db, _ = open_session()
    if not db.is_postgres:
        raise InvalidInput(
            "Workers need a PostgreSQL DATABASE_URL. On SQLite, `brokenly serve` runs the jobs."
        )
    start_logging()
    say("The worker is running.")
    run_async(until_signal(unattended(open_context(db, settings), take_jobs=True)))


def migrate() -> None:
    """Create or upgrade the database's tables. Every other command does this too, when it must."""
    from brokenly.store.scanning.workers import prepare_queue

    db = open_session().db
    if db.is_postgres:
        prepare_queue(db)
    say(f"The database at {db} is ready.")
