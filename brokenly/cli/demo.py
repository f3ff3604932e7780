"""`brokenly demo`."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from brokenly.cli import options as o
from brokenly.cli.output import say
from brokenly.cli.session import open_session, run_async


def demo(
    port: Annotated[int, Option(min=0, max=65535, help="[default: any free one]", show_default=False)] = 0,
    serve: Annotated[bool, Option(help="Serve the status page after the report.")] = True,
) -> None:
    """Scan a small built-in blog, with no network, then browse its report and fix its links."""
    from brokenly.cli.foreground import run_here
    from brokenly.cli.printing import print_report
    from brokenly.demo.blog import BLOG, USER
    from brokenly.demo.world import FEED, TIP
    from brokenly.pipeline.run import WorkerContext
    from brokenly.report.site_report import SiteReport
    from brokenly.service.actions import feeds, jobs, sites, wordpress
    from brokenly.service.workers.background import unattended
    from brokenly.web import server
    from brokenly.web.app import create_app

    with _sealed_off() as password:
        settings, db, account = session = open_session()
        site = sites.set_options(db, sites.add_site(db, account.id, BLOG)[0], {"host_delay": 0})
        feeds.add_address(db, settings, account.id, FEED)
        job = run_here(session, *jobs.take_scan(db, account.id, BLOG, {}))
        print_report(SiteReport.of(db, site, job), o.ReportFormat.TEXT)
        if serve:
            wordpress.connect(db, settings, site, USER, password)
            listener = server.listen("127.0.0.1", port)
            app = create_app(db, settings, demo_account_id=account.id, demo_tip=TIP)
            say(f"\nThe status page is at {server.address_of(listener)}/sites/{site.id}")
            say("Its Fix tab edits the blog. Ctrl-C ends the demo, and nothing is kept.")
            run_async(server.serve(app, listener, unattended(WorkerContext(db, settings), take_jobs=True)))


@contextmanager
def _sealed_off() -> Iterator[str]:
    """A throwaway database, none of the user's settings, and the demo's own hosts for an internet.

    Gives the blog's application password.
    """
    import asyncio

    from brokenly.demo import world
    from brokenly.demo.proxy import LoopbackProxy
    from brokenly.service.workers.background import in_background
    from brokenly.settings import PREFIX

    with (
        TemporaryDirectory(prefix="brokenly-demo-") as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        hosts = world.World()
        proxy = LoopbackProxy(world.HOSTS, hosts.respond, Path(folder))

        async def answer() -> None:
            await (await asyncio.start_server(proxy.converse, sock=listener.dup())).serve_forever()

        for name in [name for name in os.environ if name.upper().startswith((PREFIX, "DATABASE_URL"))]:
            del os.environ[name]
        os.environ.update(proxy.environment(listener.getsockname()[1]), BROKENLY_DATA_DIR=folder)
        with in_background(answer()):
            yield hosts.blog.password
