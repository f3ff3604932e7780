"""Times the reading of a folder, and how it grows. No link is checked.

python -m benchmarks.folder [--files N]
"""

import argparse
import json
import sys
import time

from benchmarks.internet import BROKENLY, Internet, staged
from brokenly.pipeline.sources.folder import disk
from brokenly.rules.edits.values import Syntax
from brokenly.rules.files.links import links_of
from brokenly.rules.files.text import Encoding, syntax_of

MOST_SECONDS, MOST_GROWTH = 10, 12
LINKS_IN_A_POST = 3
PARAGRAPH = (
    "We carried it for **three weekends** in the hills, and it boiled a litre in about four minutes — less "
    "than the one in [our last test](/reviews/last/). The lid rattles, but the handle stays cool, and it "
    "packs into a small pot with room for a lighter and a spoon. In wind it needs a screen, too.\n\n"
)
# Each is left open, or nests, as a parser least likes.
AWKWARD = (
    "[",
    "[a](",
    "[a]: ",
    "{{< a ",
    "{% highlight ",
    "{",
    "<a ",
    "<Card a={",
    "<!-- ",
    "<pre ",
    "`",
    "*a ",
)


def post(number, products=2_000):
    one, two, three = (
        f"https://www.amazon.com/dp/B0{(number * LINKS_IN_A_POST + n) % products:08d}?tag=campfire-20"
        for n in range(LINKS_IN_A_POST)
    )
    return (
        f"---\ntitle: Stove {number}\ndate: 2024-05-01\ntags: [stoves]\n---\n\n{PARAGRAPH * 6}"
        f"## Our pick\n\nGet [the stove]({one}) and [its pot][pot], "
        f"as [they say](https://news.example/{number}).\n\n"
        f'{{{{< button href="{two}" >}}}}Buy{{{{< /button >}}}}\n\n```\nboil --litres 1\n```\n\n'
        f"{PARAGRAPH * 6}[pot]: {three}\n"
    )


def scans(files, products):
    """Whole commands, with their start-up, storing and report."""
    with staged(Internet(1)) as stage:
        for number in range(files):
            path = stage.folder / f"content/{number // 100}/{number}.md"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(post(number, products))
        started = time.process_time()
        placements = read_folder(stage.folder / "content")
        reading = time.process_time() - started
        first, repeat = (stage.time(*BROKENLY, "scan", "./content", "--max-checks", 0) for _ in range(2))
        report = json.loads(stage.time(*BROKENLY, "site", "report", "./content", "--format", "json").output)
    stored = sum(len(link["placements"]) for link in report["links"])
    if not placements == stored == files * LINKS_IN_A_POST:
        sys.exit(f"{placements:,} links were found in {files:,} files, and {stored:,} stored")
    print(f"{files:,} files, {len(report['links']):,} distinct links: read in {reading:.1f} s CPU")
    for name, timing in (("first scan", first), ("repeat scan", repeat)):
        print(f"  {name:12}{timing.seconds:5.1f} s {timing.cpu:5.1f} s CPU {timing.megabytes:4.0f} MB")
    return reading, first.cpu


def read_folder(root):
    """From the folder's name to each file's links and their lines. Gives how many lead to Amazon."""
    found = 0
    for name in disk.listing_of(root).files:
        content = disk.read_file(root, name)
        links = links_of(Encoding.of(content).text_of(content), syntax_of(name), bool, bool)
        found += sum("amazon" in anchor.url for anchor in links.anchors)
    return found


def reading_time(text, syntax):
    def once():
        started = time.process_time()
        links_of(text, syntax, bool, bool)
        return time.process_time() - started

    return min(once() for _ in range(3))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10_000, help="in the larger folder")
    files = parser.parse_args().files
    small, large = scans(files // 10, files // 50), scans(files, files // 5)
    growths = [after / before for before, after in zip(small, large, strict=True)]
    print("Ten times the files: {:.1f} times as long to read, {:.1f} to scan".format(*growths))
    scans(files, files * LINKS_IN_A_POST)
    one, ten = (reading_time("".join(map(post, range(posts))), Syntax.MARKDOWN) for posts in (100, 1_000))
    growths.append(ten / one)
    print(f"One file of ten times the length: {ten / one:.1f} times, {ten:.2f} s")
    times = {
        (piece, syntax.value): reading_time(piece * (200_000 // len(piece)), syntax)
        for piece in AWKWARD
        for syntax in (Syntax.MARKDOWN, Syntax.MDX)
    }
    slowest = max(times, key=times.get)
    print(f"The slowest 200 kB of awkward text: {times[slowest]:.1f} s, {slowest}")
    sys.exit(large[0] >= MOST_SECONDS or max(growths) > MOST_GROWTH)


if __name__ == "__main__":
    main()
