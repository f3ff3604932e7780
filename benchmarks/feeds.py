"""Times `brokenly feed add` on a million gzipped rows, and then on the same feed again.

python -m benchmarks.feeds [--rows N] [awin] [cj] [google-xml] [awin-lines]

It uses the PostgreSQL database in BENCHMARK_DATABASE_URL if that is set, and leaves it with no feed.
"""

import argparse
import gzip
import json
import os
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

from benchmarks.internet import BROKENLY, Stage

MOST_SECONDS, MOST_MEGABYTES = 60, 300
DESCRIPTION = "Light, strong and quick to pitch, with room for two and their packs. " * 3


def products(rows):
    for number in range(rows):
        yield {
            "id": f"SKU-{number}",
            "title": f"Alpine Zelt für {number % 7} Personen, model {number:X}",
            "description": DESCRIPTION,
            "link": f"https://www.shop-{number % 5}.example/products/alpine-tent-{number}?utm_source=feed",
            "image_link": f"https://images.example/{number}.jpg",
            "brand": "Alpine",
            "gtin": f"{4000000000000 + number}",
            "product_type": "Outdoors > Tents",
            "price": f"{number % 500}.99 EUR",
            "availability": "in stock" if number % 3 else "out of stock",
        }


def tracked(number):
    return f"https://www.awin1.com/pclick.php?p={30000000000 + number}&a=481516&m=8"


def quoted(*cells):
    return '"' + '","'.join(cells) + '"\n'


def awin(rows):
    yield "aw_deep_link,merchant_product_id,product_name,description,merchant_deep_link,merchant_image_url,"
    yield "brand_name,ean,merchant_category,search_price,stock_status\n"
    for number, product in enumerate(products(rows)):
        yield quoted(tracked(number), *product.values())


def cj(rows):
    yield quoted("PROGRAM_NAME", *map(str.upper, next(products(1))))
    for product in products(rows):
        page = quote(product["link"], safe="")
        link = f"https://www.anrdoezrs.net/click-111-222?url={page}&cjsku={product['id']}"
        yield quoted("Alpine", *(product | {"link": link}).values())


def google_xml(rows):
    yield '<rss xmlns:g="http://base.google.com/ns/1.0"><channel>\n'
    for product in products(rows):
        yield f"<item>{''.join(f'<g:{name}>{value}</g:{name}>' for name, value in product.items())}</item>\n"
    yield "</channel></rss>\n"


def awin_lines(rows):
    for number, product in enumerate(products(rows)):
        yield json.dumps({"product_basic": product | {"aw_deep_link": tracked(number)}}) + "\n"


FORMATS = {"awin": awin, "cj": cj, "google-xml": google_xml, "awin-lines": awin_lines}


def measure(name, rows):
    with tempfile.TemporaryDirectory() as folder:
        database = os.environ.get("BENCHMARK_DATABASE_URL", f"sqlite:///{folder}/brokenly.db")
        stage = Stage(Path(folder), os.environ | {"BROKENLY_DATA_DIR": folder, "DATABASE_URL": database})
        with gzip.open(stage.folder / "feed.gz", "wt", compresslevel=1, encoding="utf-8") as file:
            file.writelines(FORMATS[name](rows))
        is_good = True
        for step in ("added", "renewed"):
            timing = stage.time(*BROKENLY, "feed", "add", "feed.gz", "--format", "json")
            [feed] = json.loads(timing.output)
            print(
                f"{name:11} {step:8} {feed['with_stock']:,} products {timing.seconds:6.1f} s "
                f"{timing.cpu:6.1f} s CPU {timing.megabytes:5.0f} MB",
                flush=True,
            )
            is_good &= feed["with_stock"] == rows and timing.cpu < MOST_SECONDS
            is_good &= timing.megabytes < MOST_MEGABYTES
        stage.time(*BROKENLY, "feed", "remove", feed["id"])
    return is_good


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("formats", nargs="*", default=list(FORMATS))
    arguments = parser.parse_args()
    results = [measure(name, arguments.rows) for name in arguments.formats]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
