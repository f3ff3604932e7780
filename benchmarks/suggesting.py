"""Times `brokenly suggest` for 1,000 problems against a feed of 300,000 rows.

python -m benchmarks.suggesting

The names are made up, from few enough words that each product has many near misses. The dead links hide
their shop, so no request is made and the time is Brokenly's own.
"""

import csv
import json
import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from string import ascii_uppercase
from tempfile import TemporaryDirectory

from brokenly.model.jobs import JobStatus
from brokenly.model.links import LinkKind
from brokenly.model.verdict import Status
from brokenly.service.actions.sites import add_site
from brokenly.store.accounts.accounts import account_named
from brokenly.store.schema import open_database
from brokenly.store.tables.columns import now, url_hash
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.links import Link
from brokenly.store.tables.targets import Target

ROWS, PROBLEMS, BAR_SECONDS = 300_000, 1000, 30
DOMAIN, SHOP = "ridgeline-blog.com", "https://www.peak-outfitters.com/products/"
COLOURS = ("Black", "White", "Blue", "Red", "Green", "Grey")


def made_up_words(chance, count):
    def syllable():
        return chance.choice("bdfgklmnprstv") + chance.choice("aeiou")

    return ["".join(syllable() for _ in range(chance.randint(2, 4))).title() for _ in range(count)]


def product_names(chance):
    makers, words, kinds = (made_up_words(chance, count) for count in (500, 5000, 300))

    def skewed(choices):
        return choices[int(len(choices) ** chance.random()) - 1]

    for _ in range(ROWS):
        model = f"{''.join(chance.choices(ascii_uppercase, k=2))}-{chance.randint(100, 9999)}"
        described = [skewed(words) for _ in range(chance.randint(2, 6))]
        yield [
            skewed(makers),
            *[model][: chance.random() < 0.6],
            *described,
            skewed(kinds),
            chance.choice(COLOURS),
        ]


def write_feed(path, names):
    with path.open("w") as file:
        rows = csv.writer(file)
        rows.writerow(["aw_deep_link", "product_name", "merchant_deep_link", "in_stock"])
        for number, name in enumerate(names):
            link = f"https://www.awin1.com/pclick.php?p={number}&a=50505&m=8"
            rows.writerow([link, " ".join(name), f"{SHOP}{number}", 1])


def store_problems(address, names):
    db = open_database(address)
    site = add_site(db, account_named(db).id, DOMAIN)[0]
    with db.write() as session:
        session.add(
            Job(account_id=site.account_id, site_id=site.id, url=site.url, status=JobStatus.COMPLETED)
        )
        for number, name in names.items():
            url = f"https://www.awin1.com/pclick.php?p={ROWS + number}&a=50505&m=7"
            dead = {"site_id": site.id, "status": Status.BROKEN}
            product = " ".join(word.replace("-", "") for word in name[:-1])
            target = Target(key_hash=number, product=product, reason="not_found", failing_since=now(), **dead)
            session.add(target)
            session.flush()
            spelt = {"url": url, "url_hash": url_hash(url), "kind": LinkKind.AFFILIATE}
            session.add(Link(target_id=target.id, tier=Status.BROKEN.tier, **spelt, **dead))
    db.close()


def main():
    chance = random.Random(1)
    names = list(product_names(chance))
    with TemporaryDirectory() as folder:
        address, feed = f"sqlite:///{folder}/brokenly.db", Path(folder) / "feed.csv"

        def brokenly(*arguments):
            environment = os.environ | {"DATABASE_URL": address, "BROKENLY_DATA_DIR": folder}
            line = [sys.executable, "-m", "brokenly", *arguments]
            return subprocess.run(line, env=environment, stdout=subprocess.PIPE, check=True).stdout

        write_feed(feed, names)
        store_problems(address, {number: names[number] for number in chance.sample(range(ROWS), PROBLEMS)})
        brokenly("feed", "add", str(feed))
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        problems = json.loads(brokenly("suggest", DOMAIN, "--format", "json"))
        seconds, after = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    right = sum(
        f"p={ROWS + int(first['destination'].removeprefix(SHOP))}&" in problem["url"]
        for problem in problems
        for first in problem["suggestions"][:1]
    )
    print(f"{len(problems):,} problems, {ROWS:,} rows: {seconds:.1f} s ({processor:.1f} s of processor time)")
    print(f"The right product came first for {right:,}. The bar is {BAR_SECONDS} s.")
    return int(seconds > BAR_SECONDS or len(problems) != PROBLEMS)


if __name__ == "__main__":
    sys.exit(main())
