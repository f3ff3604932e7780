"""Times every page of a real `brokenly serve`, on a site of 10,000 posts and 50,000 links.

python -m benchmarks.pages [--requests N] [--only TEXT] [--scanning]
scripts/with-postgres .venv/bin/python -m benchmarks.pages --postgres
"""

import argparse
import math
import socket
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager, suppress

import httpx

from benchmarks import postgres
from benchmarks.big_site import fill
from benchmarks.internet import Internet, staged
from brokenly.service.actions import access
from brokenly.service.actions.jobs import start_scan
from brokenly.service.actions.sites import add_site, share
from brokenly.store.accounts.accounts import account_named
from brokenly.store.queries import link_screens, tasks
from brokenly.store.queries.link_lists import LinkFilter
from brokenly.store.scanning import jobs
from brokenly.store.schema import open_database
from brokenly.web.framework.page_request import SESSION_COOKIE

BAR_MILLISECONDS, BAR_WHILE_SCANNING = 100, 300
POSTS, LINKS, SITES = 10_000, 50_000, 200
LINK_QUERIES = (
    "", "page=500", "page=1000", "status=problems", "status=broken", "status=healthy&page=800",
    "network=awin", "network=amazon&page=500", "shop=outfitter7.com", "shop=amazon.com&status=problems",
    "warning=foreign_tag", "warning=missing_sponsored", "muted=no", "q=headlamps", "q=nothing-has-this",
    "q=https&page=900", "sort=newest", "sort=checked&page=500", "sort=url", "sort=url&page=500",
    "view=post", "view=post&page=100", "view=post&status=all", "view=post&warning=missing_sponsored",
    "view=post&q=headlamps", "view=shop", "view=shop&status=problems", "view=shop&q=headlamps", "kind=other",
)  # fmt: skip


def prepare(db):
    """Fills the database. Returns a signed-in session's token, and the paths to time."""
    account = account_named(db)
    site = fill(db, account.id, "ridgeline-notes.com", POSTS, LINKS)
    for number in range(SITES - 1):
        fill(db, account.id, f"client-{number}.com", 5, 20)
    user = access.add_user(db, account.id, "owner@example.com", access.new_token())
    return access.start_session(db, user), paths_of(db, site)


def paths_of(db, site):
    base, shared, job = f"/sites/{site.id}", f"/share/{share(db, site)}", jobs.last_scan(db, site.id)
    listed, _ = link_screens.by_link(db, site.id, LinkFilter(), 0, 1)
    broken, post = listed[0]
    footer = link_screens.by_link(db, site.id, LinkFilter(page_id=post.page_id), 0, 100)[0]
    everywhere = max((link for link, _ in footer), key=lambda link: link.posts)
    task = tasks.list_tasks(db, job.id, tasks.TaskView.FAILED, 0, 1)[0][0]
    tails = (
        "", *(f"/links?{query}" for query in LINK_QUERIES), f"/links?post={post.page_id}",
        f"/links/{broken.id}", f"/links/{everywhere.id}", f"/links/{everywhere.id}?page=200", "/audit",
        "/pages", "/pages?page=200", "/pages?view=failed", "/pages?view=slow", f"/pages/{job.id}/{task.id}",
        "/ids", "/settings", "/fixed", "/fix", "/fix?page=20", "/fix/bulk", "/fix/batches",
    )  # fmt: skip
    return ["/", "/?page=2", "/jobs", "/account", *(base + tail for tail in tails), shared, f"{shared}/links"]


@contextmanager
def serving(environment, session_token=""):
    """A signed-in client of a `brokenly serve` process."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    line = [sys.executable, "-m", "brokenly", "serve", "--port", str(port)]
    server = subprocess.Popen(line, env=environment, stdout=subprocess.DEVNULL)
    cookies = {SESSION_COOKIE: session_token}
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", cookies=cookies, trust_env=False) as client:
            while not _is_up(client):
                if server.poll() is not None:
                    sys.exit("The server did not start.")
                time.sleep(0.1)
            yield client
    finally:
        server.terminate()
        server.wait()


def _is_up(client):
    with suppress(httpx.TransportError):
        return client.get("/healthz").is_success
    return False


def time_pages(client, paths, requests):
    """Each path's times in milliseconds. Paths take turns, so that no cache is kept warm for one."""
    times = {path: [] for path in paths}
    for _ in range(requests + 1):
        for path in paths:
            started = time.perf_counter()
            client.get(path).raise_for_status()
            times[path].append(1000 * (time.perf_counter() - started))
    return {path: taken[1:] for path, taken in times.items()}  # the first compiles the template


def report(times, bar):
    """Prints a table, and says whether every page is within the bar."""
    print(f"{'median':>7} {'95th':>6}  page (ms)")
    highs = {path: sorted(taken)[math.ceil(0.95 * len(taken)) - 1] for path, taken in times.items()}
    for path, high in highs.items():
        print(f"{statistics.median(times[path]):7.0f} {high:6.0f}  {path}{'  OVER' if high > bar else ''}")
    print(f"{sum(high <= bar for high in highs.values())} of {len(highs)} pages are within {bar} ms.")
    return max(highs.values()) <= bar


def scan_begun(db, internet):
    site, _ = add_site(db, account_named(db).id, internet.blogs[0])
    job, _ = start_scan(db, site, {"host_delay": 0, "per_host": 20})
    while not jobs.get_job(db, job.account_id, job.id).links_checked:
        time.sleep(0.2)
    return job


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=20, help="for each page")
    parser.add_argument("--only", default="", help="time only the paths that contain this")
    parser.add_argument("--scanning", action="store_true", help="while it scans another site at full speed")
    parser.add_argument("--postgres", action="store_true", help="under scripts/with-postgres")
    arguments = parser.parse_args()
    internet = Internet(posts=POSTS)
    with staged(internet) as stage, ExitStack() as stack:
        if arguments.postgres:
            stage.environment["DATABASE_URL"] = stack.enter_context(postgres.empty_database())
        db = stack.enter_context(closing(open_database(stage.environment["DATABASE_URL"])))
        token, paths = prepare(db)
        if arguments.postgres:
            postgres.vacuum(stage.environment["DATABASE_URL"])
        paths = [path for path in paths if arguments.only in path]
        with serving(stage.environment, token) as client:
            if arguments.scanning:
                job = scan_begun(db, internet)
            times = time_pages(client, paths, arguments.requests)
            if arguments.scanning:
                job = jobs.get_job(db, job.account_id, job.id)
                print(f"The scan is {job.status}, with {job.links_checked} links checked.")
    sys.exit(0 if report(times, BAR_WHILE_SCANNING if arguments.scanning else BAR_MILLISECONDS) else 1)


if __name__ == "__main__":
    main()
