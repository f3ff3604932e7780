"""Stock, from a shop's page to each report."""

import csv
import io
import json

import pytest
import sqlalchemy as sa

from brokenly.store.tables.targets import TARGET
from tests.support import markup
from tests.support.api import client_for, data, mounted

SHOP = "https://www.stove-shop.com"
CODES = {"@type": "Product", "name": "Stove", "gtin13": "4006381333931", "brand": "Ember", "sku": "S1"}
CART = '<form action="/cart/add"><button name="add">Add to cart</button></form>'
PAGES = {
    f"{SHOP}/products/stove": markup.page(
        "Stove", CART + markup.PROSE, f'<script type="application/ld+json">{json.dumps(CODES)}</script>'
    ),
    f"{SHOP}/products/pan": markup.page("Pan", '<p class="stock out-of-stock">Gone</p>' + markup.PROSE),
    f"{SHOP}/products/lid": markup.page("Lid"),
    f"{SHOP}/about-us": markup.page("About us"),
}
LINKS = [markup.awin(url) for url in PAGES]
STOCKS = ["in_stock", "out_of_stock", "unknown", "unknown"]


@pytest.mark.both_databases
def test_each_report_has_the_stock_and_the_codes_outlive_the_page(scan, internet, db, settings, account):
    internet.routes |= PAGES
    internet.publish({"/post/": markup.post(LINKS)})
    scanned = scan()
    links = [scanned.links[link] for link in LINKS]
    assert [link["stock"] for link in links] == STOCKS
    assert [(link["reason"], "in stock" in link["message"]) for link in links[2:]] == [
        ("ok", True),
        ("ok", False),
    ]
    api, path = client_for(mounted(db, settings), db, account), f"/sites/{scanned.site.id}/links"
    rows = csv.DictReader(io.StringIO(api.get(f"{path}/export?format=csv").content.decode("utf-8-sig")))
    assert {row["url"]: row["stock"] for row in rows} == dict(zip(LINKS, STOCKS, strict=True))
    assert data(api.get(f"{path}/{links[0]['id']}"))["stock"] == "in_stock"

    del internet.routes[f"{SHOP}/products/stove"]
    assert scan().links[LINKS[0]]["stock"] == "unknown"
    with db.read() as session:
        kept = sa.select(TARGET.gtin, TARGET.brand, TARGET.sku).where(TARGET.product == "Stove")
        assert tuple(session.execute(kept).one()) == ("4006381333931", "Ember", "S1")


def test_check_tells_unknown_stock_from_known(command, internet):
    internet.routes |= PAGES
    records = json.loads(command("check", "--format", "json", *PAGES).stdout)
    assert [record["stock"] for record in records] == STOCKS
    assert records[0]["product"] == "Stove"
    headings = [line for line in command("check", *PAGES).stdout.splitlines() if line[0] != " "]
    assert ["stock unknown" in line for line in headings] == [False, False, True, False]
