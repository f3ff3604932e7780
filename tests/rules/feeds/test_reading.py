import gzip
import io
import json
import zipfile
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.model.errors import InvalidInput
from brokenly.rules.feeds import products, unpacking
from brokenly.rules.feeds.dates import moment_in
from brokenly.rules.feeds.products import FeedReader, feeds_listed_in
from brokenly.rules.feeds.stock import in_stock
from tests.support.feeds import awin, page, product_link, table
from tests.support.workbooks import workbook

TITLE, PAGE, GTIN = "Zelt für 2", page("tent"), "4006381333931"
WRAPPED = quote(PAGE, safe="")
AWIN = product_link(5)
CJ = f"https://www.anrdoezrs.net/click-111-222?url={WRAPPED}&cjsku=T1"
IMPACT = f"https://shop.sjv.io/c/11/22/33?prodsku=T1&u={WRAPPED}&intsrc=CATF_1"
RAKUTEN = f"https://click.linksynergy.com/link?id=abcdefghijk&offerid=808.13&type=15&murl={WRAPPED}"
AVANT = "https://classic.avantlink.com/click.php?p=24&pw=19&pt=3&pri=12&tt=df"
DOUBLER = f"https://pdt.tradedoubler.com/click?a(1)p(2)product(ab-1)ttid(3)url({WRAPPED})"


def read(content):
    return list(FeedReader(io.BytesIO(content)))


def one_row(separator=",", **cells):
    return table([cells, cells.values()], separator)


def xml(text):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}'.replace("&", "&amp;").encode()


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name.replace("_", "."), content)
    return buffer.getvalue()


def rakuten_row():
    cells = {1: "13", 2: TITLE, 6: RAKUTEN, 14: "9.50", 17: "Alp", 23: "out-of-stock", 24: GTIN, 26: "EUR"}
    return "|".join(cells.get(position, "") for position in range(1, 39))


GOOGLE = {
    "id": "T1",
    "title": TITLE,
    "link": PAGE,
    "brand": "Alp",
    "gtin": GTIN,
    "availability": "out_of_stock",
}
GOOGLE_XML = "".join(f"<g:{name}>{value}</g:{name}>" for name, value in GOOGLE.items())
NAMESPACE = 'xmlns:g="http://base.google.com/ns/1.0"'
# fmt: off
FEEDS = {
    "awin": ("Awin", AWIN, one_row(
        aw_deep_link=AWIN, product_name=TITLE, merchant_deep_link=PAGE, brand_name="Alp",
        ean="", upc=GTIN, in_stock=0)),
    "awin xml": ("Awin", AWIN, xml(
        f'<cafProductFeed><datafeed><prod id="5" in_stock="no"><brand><brandName>Alp</brandName></brand>'
        f"<ean>{GTIN}</ean><text><name>{TITLE}</name></text>"
        f"<uri><awTrack>{AWIN}</awTrack><mLink>{PAGE}</mLink></uri></prod></datafeed></cafProductFeed>")),
    "awin google": ("Awin (Google format)", AWIN, b"\xef\xbb\xbf" + one_row(aw_deep_link=AWIN, **GOOGLE)),
    "awin lines": ("Awin (Google format)", AWIN, json.dumps(
        {"meta": {"advertiser_name": "Alp"}, "product_basic": {"aw_deep_link": AWIN, **GOOGLE}}).encode()),
    "google": ("Google Merchant", "", one_row("\t", **GOOGLE)),
    "google rss": ("Google Merchant", "", b"\n" + xml(
        f"<rss {NAMESPACE}><channel><title>Shop</title><item>{GOOGLE_XML}</item></channel></rss>")),
    "google atom": ("Google Merchant", "", xml(
        f'<feed xmlns="http://www.w3.org/2005/Atom" {NAMESPACE}><entry>{GOOGLE_XML}</entry></feed>')),
    "cj": ("CJ", CJ, one_row(
        "|", PROGRAM_NAME="Alp", TITLE=TITLE, LINK=CJ, BRAND="Alp", GTIN=GTIN, AVAILABILITY="out of stock")),
    "impact": ("Impact", IMPACT, table([
        ("Product Name", "Product URL", "Manufacturer", "Gtin", "Stock Availability"),
        (TITLE, IMPACT, "Alp", GTIN, "N")], "\t")),
    "rakuten": ("Rakuten", RAKUTEN, f"HDR|1|Alp|01/02/2026 10:00:00\n{rakuten_row()}\nTRL|1\n".encode()),
    "rakuten xml": ("Rakuten", RAKUTEN, xml(
        f'<merchandiser><header><merchantName>Alp</merchantName></header>'
        f'<product name="{TITLE}" sku_number="1">'
        f"<URL><product>{RAKUTEN}</product></URL><brand>Alp</brand><upc>{GTIN}</upc>"
        "<shipping><availability>out-of-stock</availability></shipping></product></merchandiser>")),
    "avantlink": ("AvantLink", AVANT, xml(
        f"<Products><Product><Brand_Name>Alp</Brand_Name><Product_Name>{TITLE}</Product_Name><Buy_Link>{AVANT}"
        f"</Buy_Link><Product_GTIN>{GTIN}</Product_GTIN>"
        "<Product_Availability>out of stock</Product_Availability>"
        "<Extended_Xml_Attributes><variants><variant><detail_url>https://www.avantlink.com/click.php?mi=1&pw=19&url="
        f"{WRAPPED}</detail_url></variant></variants></Extended_Xml_Attributes></Product></Products>")),
    "tradedoubler": ("Tradedoubler", DOUBLER, one_row(
        ";", name=TITLE, productUrl=DOUBLER, brand="Alp", ean=GTIN, inStock=0, programName="Alp")),
}
# fmt: on
PACKINGS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "gzip twice": lambda content: gzip.compress(gzip.compress(content)),
    "zip": lambda content: zipped(feed_txt=content, logo_png=b"\x89PNG"),
}


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("name", FEEDS)
def test_every_format_gives_the_same_product(name, packing):
    format_name, tracking_url, content = FEEDS[name]
    [found] = reader = FeedReader(io.BytesIO(PACKINGS[packing](content)))
    assert (found.title, found.url, found.brand, found.gtin) == (TITLE, PAGE, "Alp", GTIN)
    assert (found.in_stock, found.tracking_url, reader.format) == (False, tracking_url, format_name)
    assert bool(found.product_id) == bool(tracking_url)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_as_a_spreadsheet_saves_it(encoding, ending):
    lines = ["My feed", "", " Title ;LINK;Availability", f"{TITLE};{PAGE};In Stock", ";;", ""]
    [found] = read(ending.join(lines).encode(encoding))
    assert (found.title, found.url, found.in_stock) == (TITLE, PAGE, True)


def test_a_lone_quotation_mark_gives_no_product_the_stock_of_another():
    rows = [f'{page("a")}\t"12 inch pan\tin stock', f'{page("b")}\tLid, 12"\tout of stock']
    rows.append(f'{page("c")}\t"On two\nlines"\tin stock')
    found = read("\n".join(["link\ttitle\tavailability", *rows]).encode())
    assert [(one.url[-1], one.in_stock) for one in found] == [("a", True), ("b", False), ("c", True)]


def test_a_row_whose_cells_have_shifted_is_left_out():
    reader = FeedReader(io.BytesIO(f"link,title,in_stock\n{page('a')},Pan,0,1\n{page('b')},Lid,1\n".encode()))
    assert ([one.title for one in reader], reader.skipped) == (["Lid"], 1)


def test_a_first_row_that_lacks_its_name_does_not_spoil_the_feed():
    lines = (json.dumps({"title": title, "link": PAGE}) for title in (None, "<b>Pot</b> &amp; lid"))
    assert [one.title for one in read("\n".join(lines).encode())] == ["", "Pot & lid"]


@pytest.mark.parametrize(
    ("cell", "gtin"), [(f"{GTIN}.0", GTIN), ("4,006,381,333,931", GTIN), ("4.01E+12", "")]
)
def test_a_barcode_that_was_saved_as_a_number(cell, gtin):
    assert read(one_row(title="Tent", link=PAGE, gtin=cell))[0].gtin == gtin


def test_variants_that_differ_leave_stock_unsaid():
    offers = [{"availability": "out of stock"}, {"availability": "in stock"}]
    assert (
        read(json.dumps({"name": "Tent", "productUrl": DOUBLER, "offers": offers}).encode())[0].in_stock
        is None
    )


@pytest.mark.parametrize(("counts", "expected"), [((0, 5), None), ((5, 0), None), ((3, 5), True)])
def test_the_first_variants_count_does_not_speak_for_the_rest(counts, expected):
    variants = [{"in_stock": int(count > 0), "stock_quantity": count} for count in counts]
    feed = json.dumps({"name": "Tent", "productUrl": DOUBLER, "variants": variants})
    assert read(feed.encode())[0].in_stock is expected


def test_a_feed_in_which_everything_is_sold_out_is_not_believed():
    reader = FeedReader(io.BytesIO(awin(**{f"p{n}": 0 for n in range(100)})))
    assert (len(list(reader)), reader.with_stock) == (100, 0)


REFUSED = [
    (b"product_name,search_price,in_stock\nTent,1,1\n", "aw_deep_link or merchant_deep_link"),
    (one_row(aw_deep_link=AWIN, in_stock=1), r"name \(product_name\)"),
    (xml("<rss><item><title>Tent</title><availability>in stock</availability></item></rss>"), r"\(link\)"),
    (b"", "empty"),
    (awin(), "empty"),
    (b"title,link\nTent,/tent\n", "No row"),
    (b"<!DOCTYPE html><html>Sign in</html>", "web page"),
    (b'[\n{"title": "Tent"}\n]', "JSON Lines"),
    (awin(tent=1, pan=1)[:-20], "cut short"),
    (gzip.compress(awin(tent=1))[:-5], "cut short"),
    (zipped(feed_csv=awin(tent=1))[:-30], "cut short"),
    (FEEDS["google rss"][2][:-8], "cut short"),
    (FEEDS["rakuten"][2].removesuffix(b"TRL|1\n"), "cut short"),
    (FEEDS["awin lines"][2] + b'\n{"meta": {', "cut short"),
    (FEEDS["awin lines"][2] + b'\n{"error": 500}', "sent an error"),
    (b"title,link\n" + b"x" * 2**21, "line of over"),
    (b"<a>" + b"<b/>" * 2**21, "no <item>"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_a_refusal_names_its_cause(content, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(content)


def test_the_caps(monkeypatch):
    monkeypatch.setattr(products, "MAX_ROWS", 2)
    assert len(read(awin(a=1, b=1))) == 2
    with pytest.raises(InvalidInput, match="over 2 rows"):
        read(awin(a=1, b=1, c=1))
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 5000)
    with pytest.raises(InvalidInput, match="once unpacked"):
        read(gzip.compress(awin(a=1) + b"\n" * 9000))


def test_xml_reads_no_other_file(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    [found] = read(f"{doctype}<r><item><title>A</title><mpn>&e;</mpn><link>{PAGE}</link></item></r>".encode())
    assert (found.title, found.mpn) == ("A", "")


@given(
    st.sampled_from(list(FEEDS)), st.sampled_from(list(PACKINGS)), st.integers(0, 600), st.binary(max_size=6)
)
def test_damage_gives_products_or_a_message(name, packing, at, junk):
    content = PACKINGS[packing](FEEDS[name][2])
    for damaged in (content[:at] + junk + content[at + 3 :], content[:at]):
        with suppress(InvalidInput):
            assert feeds_listed_in(io.BytesIO(damaged)) is None
            assert all(found.url or found.tracking_url for found in read(damaged))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("preorder",), True),
        (("https://schema.org/OutOfStock",), False),
        (("ask us",), None),
        (("", "12"), True),
        (("", "1", "0"), True),
        (("", "", "0"), False),
        (("out of stock", "1"), None),
        (("Temporarily out of stock", "1"), None),
        (("Currently unavailable",), False),
        (("Available on backorder",), True),
        (("Discontinued - special order", "0"), False),
        (("", "1", "", "0"), None),
        (("",), None),
    ],
)
def test_stock(cells, expected):
    assert in_stock(*cells) is expected


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-04",
        "2026-03-04T01:00:00+01:00",
        "1772582400000",
        "46085",
        "04/03/2026",
        "Wed, 04 Mar 2026 00:00:00 GMT",
    ],
)
def test_dates(text):
    assert moment_in(text) == datetime(2026, 3, 4, tzinfo=UTC)


@pytest.mark.parametrize("order", [("Notes", "Products"), ("Products", "Notes")])
def test_a_sheet_of_notes_beside_the_products_is_passed_over(order):
    sheets = {"Notes": [["Exported on Monday"]], "Products": [["link", "title"], [PAGE, "Pan"]]}
    assert [one.title for one in read(workbook(**{name: sheets[name] for name in order}))] == ["Pan"]
