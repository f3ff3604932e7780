import io
import socket
import threading

import pytest
import uvicorn

from brokenly.model.schedule import Interval
from brokenly.service.actions import feeds, fixing
from brokenly.service.actions.sites import set_schedule
from brokenly.service.actions.subscribers import add_recipient
from tests.support.api import BLOG, client_for, mounted, publish_blog
from tests.support.feeds import awin


@pytest.fixture
def app(db, settings, internet):
    return mounted(db, settings)


@pytest.fixture
def api(app, db, account):
    with client_for(app, db, account) as client:
        yield client


@pytest.fixture
def blog(scan, internet):
    publish_blog(internet)
    return scan(BLOG, all_links=True)


@pytest.fixture
def ids(db, settings, blog):
    """One of everything that a path can name."""
    set_schedule(db, blog.site, Interval.WEEKLY)
    return {
        "site_id": blog.site.id,
        "scheduler_id": blog.site.id,
        "batch_id": fixing.preview(db, blog.site, fixing.tidying(), "tests"),
        "feed_id": feeds.add_file(
            db, settings, blog.site.account_id, "feed.csv", io.BytesIO(awin(tent=1))
        ).id,
        "job_id": blog.job.id,
        "link_id": blog.report["links"][0]["id"],
        "recipient_id": add_recipient(db, blog.site, "editor@myblog.example").id,
    }


@pytest.fixture
def listen(request):
    """Serves an application on a real port, and gives the API's address. Nothing runs its jobs."""

    def start(app):
        listener = socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", loop="asyncio"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        thread.start()
        request.addfinalizer(thread.join)
        request.addfinalizer(lambda: setattr(server, "should_exit", True))
        return address

    return start
