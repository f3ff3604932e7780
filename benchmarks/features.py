"""Times folders, fixing, lists, YouTube, feeds, suggestions and users, by command, page and API call.

python -m benchmarks.features [--links N ...] [--only PART ...]

No link is checked unless a suggestion needs it. Commands are timed once, start-up included.
"""

import argparse
import json
from contextlib import closing, contextmanager
from types import SimpleNamespace

from benchmarks import feeds
from benchmarks.big_site import fill
from benchmarks.folder import LINKS_IN_A_POST, post
from benchmarks.internet import BROKENLY, Internet, staged
from benchmarks.pages import serving
from benchmarks.width import seconds_for
from brokenly.demo.proxy import Reply
from brokenly.service.actions import access
from brokenly.service.actions.tokens import create_token
from brokenly.store.accounts.accounts import account_named
from brokenly.store.schema import open_database
from tests.support.youtube import API, CHANNEL, KEY, YouTubeApi

UNCHECKED = ("--max-checks", 0)


class WithYouTube(Internet):
    def __init__(self):
        super().__init__(posts=1, latency=0, scale=0)
        self.routes = {}
        self.youtube = YouTubeApi(self)
        self.hosts.add("youtube.googleapis.com")

    async def respond(self, request):
        if not request.url.startswith(API):
            return await super().respond(request)
        return Reply(200, self.routes[request.url.partition("?")[0]](request).encode())


def command(bench, name, *arguments, stdin=b""):
    timing = bench.stage.time(*BROKENLY, *arguments, stdin=stdin)
    print(f"{timing.seconds:8.2f} {timing.cpu:6.2f} {timing.megabytes:5.0f}  {name}", flush=True)
    return timing.output


def requests(bench, *paths):
    with signed_in(bench) as client:
        for path in paths:
            print(f"{seconds_for(client, path):8.3f} {'':12}  GET {path}", flush=True)


@contextmanager
def signed_in(bench):
    db, account_id = bench.db, account_named(bench.db).id
    user = access.add_user(db, account_id, "timing@example.com", access.new_token())
    with serving(bench.stage.environment, access.start_session(db, user)) as client:
        client.headers["authorization"] = f"Bearer {create_token(db, account_id, 'timing')}"
        yield client


def fixing(bench, links):
    for number in range(links // LINKS_IN_A_POST):
        path = bench.stage.folder / f"content/{number // 100}/{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(post(number, links))
    command(bench, "scan a folder", "scan", "./content", *UNCHECKED)
    retag = ("fix", "retag", "./content", "campfire-20", "embers-20", "--format", "json")
    batch = json.loads(command(bench, "fix retag, of every link", *retag))
    assert len(batch["links"]) > links - LINKS_IN_A_POST
    command(bench, "fix apply", "fix", "apply", "./content", batch["id"])
    requests(bench, "/v1/sites/1/edits", "/v1/sites/1/edits/1")
    command(bench, "fix undo", "fix", "undo", "./content")


def lists(bench, links):
    rows = (
        f"Issue {number // 9},{bench.internet.link(number * 5 + 1 + number % 4)}\n" for number in range(links)
    )
    (bench.stage.folder / "links.csv").write_text("Title,URL\n" + "".join(rows))
    for name in ("scan a list", "scan it again"):
        report = command(bench, name, "scan", "./links.csv", *UNCHECKED, "--format", "json")
    assert len(json.loads(report)["links"]) == links
    requests(bench, "/sites/1", "/sites/1/links", "/sites/1/links?view=post&status=all", "/v1/sites/1/links")


def youtube(bench, links):
    bench.stage.environment["BROKENLY_YOUTUBE_KEY"] = KEY
    link = bench.internet.link
    for video in range(links // 10):
        own = "".join(f"► Kettle {number}: {link((video * 10 + number) * 5 + 2)}\n" for number in range(10))
        bench.internet.youtube.upload(video, f"What we carried.\n\n{own}\nMy camera: {link(1)}", video)
    for name in ("scan a channel", "scan it again"):
        report = command(bench, name, "scan", CHANNEL, *UNCHECKED, "--format", "json")
    assert len(json.loads(report)["links"]) > links - 10
    requests(bench, "/sites/1", "/sites/1/links", "/sites/1/links?view=post&status=all", "/v1/sites/1/links")


def suggestions(bench, links):
    site = fill(bench.db, account_named(bench.db).id, "ridgeline-notes.com", links // 5, links)
    with (bench.stage.folder / "feed.csv").open("w") as file:
        file.writelines(feeds.awin(links * 2))
    command(bench, "feed add, of twice as many rows", "feed", "add", "feed.csv")
    command(bench, "feed list", "feed", "list")
    command(bench, "site set", "site", "set", site.domain, "--host-delay", 0, "--pause")
    command(bench, "suggest", "suggest", site.domain)
    requests(bench, "/sites/1", "/sites/1/fix", "/account", "/v1/feeds", "/v1/sites/1/suggestions")


def users(bench, links):
    password = access.new_token().encode()
    command(bench, "user add", "user", "add", "owner@example.com", "--password-stdin", stdin=password)
    for number in range(min(links // 250, 20)):
        access.add_user(
            bench.db, account_named(bench.db).id, f"editor{number}@example.com", password.decode()
        )
    command(bench, "user list", "user", "list")
    requests(bench, "/account")


PARTS = {part.__name__: part for part in (fixing, lists, youtube, suggestions, users)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--links", type=int, nargs="+", default=[250, 50_000])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    for links in arguments.links:
        print(f"{'seconds':>8} {'CPU':>6} {'MB':>5}  with {links:,} links")
        for name in arguments.only:
            internet = WithYouTube()
            with staged(internet) as stage, closing(open_database(stage.environment["DATABASE_URL"])) as db:
                PARTS[name](SimpleNamespace(stage=stage, db=db, internet=internet), links)


if __name__ == "__main__":
    main()
