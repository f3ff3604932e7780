"""Times each feature through each interface, on a small stored site and a large one.

python -m benchmarks.width [--sizes small large] [--no-scans]
"""

import argparse
import statistics
import time
from contextlib import closing
from itertools import chain

import sqlalchemy as sa

from benchmarks.big_site import fill
from benchmarks.internet import BROKENLY, Internet, staged
from benchmarks.pages import serving
from benchmarks.scan import limits
from brokenly.service.actions.tokens import create_token
from brokenly.store.accounts.accounts import account_named
from brokenly.store.scanning import jobs
from brokenly.store.schema import open_database
from brokenly.store.tables.sites import PAGE

SIZES = {"small": (50, 250, 1), "large": (10_000, 50_000, 200)}  # posts, links, sites in the account


def stored_features(posts, links, sites):
    internet = Internet(posts=1, scale=0)
    with staged(internet) as stage, closing(open_database(stage.environment["DATABASE_URL"])) as db:
        account = account_named(db)
        site = fill(db, account.id, "ridgeline-notes.com", posts, links)
        for number in range(sites - 1):
            fill(db, account.id, f"client-{number}.com", 5, 20)
        with db.read() as session:
            urls = session.scalars(sa.select(PAGE.url).where(PAGE.site_id == site.id)).all()
        views = "".join(f"{url},{number}\n" for number, url in enumerate(urls))
        (stage.folder / "views.csv").write_text(f"Page,Views\n{views}")
        commands = {
            "--help": ["--help"],
            "site list": ["site", "list"],
            "site report": ["site", "report", site.domain],
            "site report, JSON": ["site", "report", site.domain, "--format", "json"],
            "site report, CSV": ["site", "report", site.domain, "--format", "csv"],
            "digest --preview": ["digest", site.domain, "--preview"],
            "traffic import": ["traffic", "import", site.domain, "views.csv"],
            "backup": ["backup", "copy"],
            "restore": ["restore", "copy", "--replace"],
        }
        for name, arguments in commands.items():
            yield name, stage.time(*BROKENLY, *arguments).seconds
        listed = "\n".join(map(internet.link, range(links))).encode()
        yield "classify", stage.time(*BROKENLY, "classify", "--format", "json", stdin=listed).seconds

        job, base = jobs.last_scan(db, site.id), f"/v1/sites/{site.id}"
        paths = {
            "API sites": "/v1/sites",
            "API jobs": "/v1/jobs",
            "API failed tasks": f"/v1/jobs/{job.id}/tasks?status=failed",
            "API links": f"{base}/links",
            "API links, last page": f"{base}/links?page={links // 50}",
            "API broken links": f"{base}/links?status=broken",
            "API schedulers": "/v1/schedulers",
            "API usage": "/v1/usage",
            "API export, CSV": f"{base}/links/export?format=csv",
        }
        with serving(stage.environment) as client:
            client.headers["authorization"] = f"Bearer {create_token(db, account.id, 'timing')}"
            for name, path in paths.items():
                yield name, seconds_for(client, path)


def seconds_for(client, path):
    """The median of five, or of fewer if they are slow."""
    times = []
    while len(times) < 5 and sum(times) < 3:
        times.append(_seconds(client, path))
    return statistics.median(times)


def _seconds(client, path):
    started = time.perf_counter()
    client.get(path, timeout=60).raise_for_status()
    return time.perf_counter() - started


def scanned_features(posts):
    """Answers come at once, so that only our own work is timed."""
    for name, internet, options in (
        ("sitemap, a URL a link", Internet(posts * 5, latency=0, scale=0), ("--max-pages", 1)),
        (
            "scan --all-links, a fifth of the posts",
            Internet(posts // 5, latency=0, scale=0.1),
            ("--all-links",),
        ),
    ):
        with staged(internet) as stage:
            yield name, stage.time(*BROKENLY, "scan", internet.blogs[0], *limits(), *options).seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--no-scans", action="store_true", help="time only what reads a stored site")
    arguments = parser.parse_args()
    for size in arguments.sizes:
        print(f"{'seconds':>7}  {size}")
        scans = () if arguments.no_scans else scanned_features(SIZES[size][0])
        for name, seconds in chain(stored_features(*SIZES[size]), scans):
            print(f"{seconds:7.3f}  {name}", flush=True)


if __name__ == "__main__":
    main()
