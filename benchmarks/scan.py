"""Times a first and a repeat scan, and curl feeding lychee if lychee is on PATH.

python -m benchmarks.scan [--posts N] [--per-host N]   real-sized pages, 100 ms answers
python -m benchmarks.scan --scale                      1,000 and 10,000 posts, for memory and time per link
"""

import argparse
import json
import shutil
import sys

from benchmarks.internet import BROKENLY, Internet, staged

PER_HOST, CONNECTIONS = 20, 100


def limits(per_host=PER_HOST):
    return "--host-delay", 0, "--concurrency", per_host, "--per-host", per_host, "--connections", CONNECTIONS


def show(name, timing, links, note=""):
    print(
        f"{name:16} {timing.seconds:7.1f} s {timing.cpu:7.1f} s CPU {timing.megabytes:5.0f} MB "
        f"{1000 * timing.seconds / links:6.2f} ms a link  {note}",
        flush=True,
    )


def scan(stage, internet, name, per_host):
    internet.most_at_once.clear()
    timing = stage.time(*BROKENLY, "scan", internet.blogs[0], "--format", "json", *limits(per_host))
    found = {link["url"]: link["status"] for link in json.loads(timing.output)["links"]}
    expected = internet.expected()
    wrong = sum(found.get(url) != status for url, status in expected.items())
    most = max(internet.most_at_once.values())
    stored = (stage.folder / "brokenly.db").stat().st_size / 2**20
    show(name, timing, len(expected), f"{wrong} wrong, {most} at once on a host, {stored:.0f} MB stored")
    if wrong or most > per_host:
        sys.exit(1)


def peer(stage, internet, per_host):
    """It is handed the posts' addresses and reads only status codes, so it does less than a scan."""
    posts = internet.post_urls(internet.blogs[0])
    config = "".join(f'url = "{url}"\noutput = "{number}.html"\n' for number, url in enumerate(posts))
    script = (
        f"curl --silent --compressed --parallel --parallel-max {per_host} --parallel-immediate --config - && "
        f"lychee --no-progress --max-retries 0 --scheme https --root-dir $PWD --exclude news.example "
        f"--max-concurrency {CONNECTIONS} --host-concurrency {per_host} --host-request-interval 0ms *.html"
    )
    timing = stage.time("sh", "-c", script, stdin=config.encode())
    show("curl + lychee", timing, len(internet.expected()), f"{internet.requests} requests")


def measure(internet, with_peer, per_host=PER_HOST):
    print(f"{internet.posts:,} posts, {internet.posts * 5:,} links")
    for number in range(min(internet.posts, 1000)):
        internet.post(number)
    with staged(internet) as stage:
        if with_peer:
            peer(stage, internet, per_host)
        scan(stage, internet, "first scan", per_host)
        scan(stage, internet, "repeat scan", per_host)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--posts", type=int, default=400)
    parser.add_argument("--per-host", type=int, default=PER_HOST)
    parser.add_argument("--telling", action="store_true", help="pages that can be judged from their top")
    parser.add_argument("--scale", action="store_true")
    arguments = parser.parse_args()
    if not arguments.scale:
        internet = Internet(arguments.posts, telling=arguments.telling)
        measure(internet, with_peer=bool(shutil.which("lychee")), per_host=arguments.per_host)
        return
    for posts in (1_000, 10_000):
        # Smaller pages and quicker answers, so that what grows with the site is not hidden by waiting.
        measure(Internet(posts, latency=0.01, scale=0.1), with_peer=False)


if __name__ == "__main__":
    main()
