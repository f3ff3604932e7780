"""What the released version stored about two blogs, and those blogs. See scripts/make-released-data.py."""

import gzip
import json
from pathlib import Path

from tests.support import markup
from tests.support.internet import SITE, Reply, redirect

FOLDER = Path(__file__).parents[1] / "store" / "released"
OWNER, EDITOR, PASSWORD = "owner@example.com", "editor@example.com", "a long enough password"
WEBHOOK = "https://hooks.example.com/brokenly"
CLIENT, CLIENT_SITE = "client", "https://www.kitchen-notes.com"
SITES = {"default": SITE, CLIENT: CLIENT_SITE}
GONE = Reply(404, markup.page("Page Not Found"))

HEALTHY, SOLD_OUT, RECOVERED, IGNORED, SNOOZED, RETIRED, REPLACEMENT, AFTER_DIGEST, BLOCKED, UNTOLD = (
    markup.amazon_link(number) for number in range(10)
)
# One product under two tags, and one under three sub-IDs, of which the second is ignored.
OTHER_TAG = markup.amazon_link(1, tag="campfire-pins-20")
LANTERNS = [markup.awin("https://www.lamp-shop.com/lantern", 11) + f"&clickref={ref}" for ref in "abc"]
# Its sub-ID changes each week, which retires the old spelling.
MAT = markup.awin("https://www.mat-shop.com/mat", 12) + "&clickref=week{}"
FOOTER = markup.awin("https://www.map-shop.com/atlas", 13)
SHORT, CLOAK = "https://amzn.to/3Tent", f"{SITE}/go/stove"
UNCONFIRMED_PAGE = "https://www.pack-shop.com/pack"
UNCONFIRMED = markup.awin(UNCONFIRMED_PAGE, 14)


def unpacked(name, folder):
    """`name` is database or backup."""
    (folder / name).write_bytes(gzip.decompress((FOLDER / f"{name}.gz").read_bytes()))
    return folder / name


def answers():
    """For each account: its token, its site's JSON report, and the API's answers by path."""
    return json.loads(gzip.decompress((FOLDER / "answers.json.gz").read_bytes()))


def publish(internet, week=4):
    """The digest went out after week 2's scan. Week 4 saw only an interrupted rescan of /packs/."""

    def post(title, links):
        return markup.post(links, title).replace("</body>", f'<footer><a href="{FOOTER}">Maps</a></footer>')

    tents = [HEALTHY, SOLD_OUT, SHORT, LANTERNS[0], RETIRED if week < 3 else REPLACEMENT]
    posts = {
        "/": post("Campfire", tents),
        "/tents/": post("Tents", tents),
        "/stoves/": post("Stoves", [CLOAK, OTHER_TAG, RECOVERED, LANTERNS[1], AFTER_DIGEST]),
        "/boots/": post("Boots", [IGNORED, SNOOZED, LANTERNS[2], MAT.format(min(week, 3)), BLOCKED]),
        "/packs/": post("Packs", [UNTOLD, UNCONFIRMED]),
        "/about/": post("About", []),
    }
    internet.publish(posts)
    kitchen = {f"/pan-{n}/": [markup.amazon_link(n, tag="kitchen-20")] for n in range(20, 25)}
    internet.publish(kitchen, CLIENT_SITE)

    def dies(in_week, page):
        return GONE if week >= in_week else page

    internet.routes |= {markup.amazon_page(number): markup.amazon() for number in range(25)}
    internet.routes |= {
        markup.amazon_page(1): markup.amazon(markup.SOLD_OUT if week >= 2 else markup.BUYABLE),
        markup.amazon_page(2): GONE if week == 2 else markup.amazon(),
        markup.amazon_page(3): GONE,
        markup.amazon_page(4): dies(2, markup.amazon()),
        markup.amazon_page(5): GONE,
        markup.amazon_page(7): dies(3, markup.amazon()),
        markup.amazon_page(8): markup.AMAZON_ROBOT_CHECK if week >= 3 else GONE,
        markup.amazon_page(9): dies(4, markup.amazon()),
        SHORT: redirect(HEALTHY, 301),
        CLOAK: redirect(markup.awin("https://www.stove-shop.com/stove", 15)),
        "https://www.stove-shop.com/stove": dies(2, markup.product()),
        "https://www.lamp-shop.com/lantern": dies(2, markup.product()),
        "https://www.mat-shop.com/mat": GONE,
        "https://www.map-shop.com/atlas": dies(2, markup.product()),
        UNCONFIRMED_PAGE: dies(4, markup.product()),
        WEBHOOK: "",
    }
