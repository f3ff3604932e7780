import csv
import io
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.model.errors import InvalidInput
from brokenly.rules.traffic.columns import NamedColumns
from brokenly.rules.traffic.files import MAX_FILE_BYTES, read_export
from brokenly.rules.traffic.paths import PageIndex, page_path

EXPECTED = {"/stoves": 1234, "/café": 56}
GA4 = """# ----------------------------------------
# Pages and screens: Page path and screen class
# Start date: 20260101
# ----------------------------------------
Page path and screen class,Views,Active users,Views per active user,Event count
,1290,900,1.43,5000,Grand total
/stoves/,1234,850,1.452,4000
(not set),7,7,1,7
/café/,56,50,1.12,1000
"""
DAYS = "\n# Start date: 20260101\nNth day,Views\n0000,700\n0001,590\n"
CONSOLE = """Top pages,Clicks,Impressions,CTR,Position
https://www.blog.com/stoves/,1200,90000,1.33%,3.2
https://www.blog.com/stoves/#weight,34,900,3.78%,3.2
https://www.blog.com/caf%C3%A9/,56,700,8%,12
https://shop.blog.com/stoves/,999,9000,11.1%,1
"""
PLAUSIBLE = "name,visitors,pageviews,bounce_rate,time_on_page\n/stoves/,850,1234,41,95\n/café/,50,56,,\n"
QUERIES = "Top queries,Clicks,Impressions\nblog.com/stoves,9,9\nbest stove,5,50\ntents,1,9\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def read(content, **wanted):
    content = content.encode() if isinstance(content, str) else content
    return read_export(content, frozenset({"blog.com"}), NamedColumns(**wanted))


def views_in(content, **wanted):
    return {path: views for path, (views, _) in read(content, **wanted).tally.paths.items()}


SAME_VIEWS = {
    "ga4": GA4,
    "ga4, a table below": GA4 + DAYS,
    "ga4, a table above": DAYS + GA4,
    "ga4, a comparison below": GA4 + "\n" + GA4,
    "ga4, landing pages below": GA4 + "\nLanding page,Sessions\n/stoves/,5\n",
    "ga4 in German": "Seitenpfad;Aufrufe;Aufrufe pro Nutzer\n/stoves;1.234;1,5\n/café;56;1",
    "ga4 in French": "Chemin de la page;Utilisateurs;Vues\n/stoves;9;1\u202f234\n/café;9;56",
    "ga4 in Japanese": "ページパス,表示回数,ユーザー\n/stoves,1234,9\n/café,56,9",
    "ga4 with hosts": "Full page URL,Views\nwww.blog.com/stoves/,1234\nblog.com/café,56\nother.com/café,9",
    "search console": CONSOLE,
    "search console in Polish": CONSOLE.replace("Clicks,Impressions", "Kliknięcia,Wyświetlenia"),
    "search console's zip": zipped({"Queries.csv": QUERIES, "Pages.csv": CONSOLE}),
    "search console's zip in German": zipped(
        {"Suchanfragen.csv": QUERIES, "Seiten.csv": CONSOLE, "Filter.csv": "Filter,Wert\nSeite,/stoves"}
    ),
    "plausible": PLAUSIBLE,
    "plausible's zip": zipped({"entry_pages.csv": "name,visitors\n/stoves,1", "pages.csv": PLAUSIBLE}),
    "plausible's full export": zipped(
        {
            "imported_pages_20260101_20260102.csv": "date,hostname,page,visits,visitors,pageviews\n"
            "2026-01-01,blog.com,/stoves,1,1,1200\n2026-01-02,www.blog.com,/stoves,1,1,34\n"
            "2026-01-02,blog.com,/café,1,1,56\n2026-01-02,staging.blog.com,/café,1,1,99"
        }
    ),
    "title, gaps, total": 'Traffic, Jan\n\n,,\n,Page,Views\n,/stoves,"1,234"\n,,\n,/café,56\n,Total,1290',
    "the site above the header": "Site,https://blog.com/\nPage,Count\n/stoves,1234\n/café,56",
    "a separator hint": "sep=;\r\nPage;Views\r\n/stoves;1'234\r\n/café;56,0\r\n",
    "ranks": "#,Page,Views\n#1,/stoves,1234\n#2,/café,56",
    "titles like comments": "Title,Page,Views\n#1 stove,/stoves,1234\n# Café,/café,56",
    "a title about views": "Page views,January\nURL,Count\n/stoves,1234\n/café,56",
    "affiliate clicks": "Page,Affiliate clicks,Visitors\n/stoves,1,1234\n/café,2,56",
    "no header": "/stoves|1234\r/café|56",
    "two files joined": "Page,Views\n/stoves,1234\n\nPage,Views\n/café,56",
    "a row of words among the pages": "Page,Views\n/stoves,1234\n(other),n/a\n/café,56",
    "a title over two lines": 'Title,Page,Views\n"Stoves,\nranked",/stoves,1234\nCafé,/café,56',
    "a referrer beside the page": "Referrer,Page,Views\nhttps://a.com/,/stoves,1234\nhttps://b.com/,/café,56",
    "both path and URL": "Path,URL,Views\n/stoves,http://blog.com/stoves,1234\n/café,http://blog.com/café,56",
    "tracking and repeats": "Page,Views\n/stoves/?utm_source=x&fbclid=1,1000\nstoves/,234\n/cafe%CC%81,56",
    "scientific": "Page,Views\n/stoves,1.234E+03\n/café,56.0",
    "BOM": GA4.encode("utf-8-sig"),
    "UTF-16": PLAUSIBLE.replace(",", "\t").encode("utf-16"),
    "Windows": PLAUSIBLE.encode("cp1252"),
    "an accent far down": "Page,Views\n" + "/stoves,0\n" * 20_000 + "/stoves,1234\n/café,56\n",
}


@pytest.mark.parametrize("name", SAME_VIEWS)
def test_an_export_gives_the_same_views_however_it_was_saved(name):
    assert views_in(SAME_VIEWS[name]) == EXPECTED


def test_rows_are_counted_and_a_table_that_is_left_out_is_named():
    tally = read(CONSOLE).tally
    assert (tally.rows, sum(rows for _, rows in tally.paths.values())) == (4, 3)
    assert "line 15 was left out" in read(GA4 + "\n" + GA4).notes[0]


def test_a_row_with_no_path_is_named_unless_it_is_a_total():
    export = read("Page,Views\n/a,5\nwww.blog.com,7\nMy story,12\nTotal,24")
    assert (list(export.tally.paths), export.notes) == (
        ["/a", "/"],
        ["Rows with no path were left out: 1, from line 4."],
    )


REFUSED = {
    "two view columns": (
        "Page,Views,Pageviews\n/a,1,2",
        r"Line 1: 'Views'.*'Pageviews'.*Name the views column",
    ),
    "two periods": ("Report\nPage,Jan,Feb\n/a,1,2", r"Line 2: 'Jan'.*'Feb'.*Name the views column"),
    "two page columns": ("Old,New,Views\n/a,/b,2", r"'Old'.*'New'.*Name the page column"),
    "no views": ("Page,Impressions,Revenue\n/a,1,2", "no column counts views"),
    "titles": ("# GA4\nPage title,Views\nBest stoves,12", "Line 2.*Titles cannot.*Page path"),
    "a point": ("Page,Views\n/a,5\n/b,1.234", "Line 3.*'1.234' can be read two ways"),
    "a comma": ("Page;Views\n/a;1,234", "Line 2.*'1,234' can be read two ways"),
    "a fraction": ("Page,Views\n/a,12.5", "Line 2.*'12.5' is not a number of views"),
    "a negative": ("Page,Views\n/a,-3", "Line 2.*'-3' is not"),
    "too many views": ("Page,Views\n/a," + "9" * 25, "Line 2.*is not a number of views"),
    "a word": ("Page,Views\n/a,3\n/b,many", "Line 3.*'many'"),
    "a bare comma": ("Page,Views\n/a,1,234", "Line 2 has more cells"),
    "an open quote": ('Page,Views\n/a,1\n"/b,2\n/c,3\n', "Line 3 opens a quotation mark"),
    "nothing": ("", "no row with a page's path"),
    "a workbook": (zipped({"xl/workbook.xml": "<a/>"}), "Save it as CSV"),
    "a binary file": (b"\xd0\xcf\x11\xe0" + bytes(100), "not a CSV file"),
    "half a zip": (zipped({"Pages.csv": CONSOLE})[:80], "damaged"),
    "a zip of two exports": (zipped({"a.csv": CONSOLE, "b.csv": PLAUSIBLE}), "Several.*'a.csv', 'b.csv'"),
    "too many lines": ("\n" * 1_000_001, "more than 1,000,000 lines"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_unclear_file_is_refused_with_its_cause(name):
    content, message = REFUSED[name]
    with pytest.raises(InvalidInput, match=message):
        read(content)


def test_the_size_limit_holds_inside_a_zip_too():
    large = bytes(MAX_FILE_BYTES + 1)
    for content in (large, zipped({"Pages.csv": large})):
        with pytest.raises(InvalidInput, match="larger than 50 MB"):
            read(content)


def test_columns_can_be_named_by_heading_or_number():
    content = "Old,New,Jan,Feb\n/a,/b,1,2"
    assert views_in(content, page="new", views="4") == {"/b": 2}
    with pytest.raises(InvalidInput, match=r"no column is called 'Mar'.*'Feb'"):
        read(content, page="1", views="Mar")
    with pytest.raises(InvalidInput, match="holds no paths"):
        read(content, page="Jan", views="Feb")


@pytest.mark.parametrize(
    ("address", "page"),
    [
        ("/stoves", "/stoves/"),
        ("/Stoves/index.html", "/stoves/"),
        ("/stoves/?ref=newsletter&amp=1", "/stoves/"),
        ("/?p=12&ref=x", "/?p=12"),
        ("/?p=13", None),
        ("/?s=stoves", None),
        ("/?gclid=1", "/"),
        ("/?item_id=5", None),
        ("/stoves/?t=17&category=gas", "/stoves/"),
        ("/Tents", "/Tents"),
        ("/tents", "/tents"),
        ("/stoves/more", None),
    ],
)
def test_a_row_finds_its_own_page(address, page):
    index = PageIndex(f"https://blog.com{path}" for path in ("/", "/stoves/", "/?p=12", "/tents", "/Tents"))
    assert index.url_at(page_path(address)) == (page and f"https://blog.com{page}")


@given(
    st.dictionaries(st.from_regex(r"/[a-z]{1,8}", fullmatch=True), st.integers(0, 10**9), min_size=1),
    st.sampled_from([(",", ","), (";", "."), ("\t", ","), ("|", " "), (";", "")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_a_spreadsheet_writes_is_read_back(views, style, encoding):
    separator, thousands = style
    text = io.StringIO()
    rows = [(path, "A, b; c", f"{count:,}".replace(",", thousands)) for path, count in views.items()]
    csv.writer(text, delimiter=separator).writerows([("Page", "Title", "Views"), *rows])
    assert views_in(text.getvalue().encode(encoding)) == views


@given(st.lists(st.sampled_from([*',;\t\n\r"#²', "/a", "http://", "Views", "Clicks", "1", "1.234", "5%"])))
def test_any_text_is_read_or_refused(pieces):
    with suppress(InvalidInput):
        assert all(views >= 0 for views in views_in("".join(pieces)).values())


@pytest.mark.parametrize("tag", ["<meta", "<meta charset=koi8-r>", "<meta charset=iso-2022-kr>"])
def test_a_tag_in_a_cell_is_only_text(tag):
    assert views_in(f"Page,Views,Title\n/café,56,{tag}") == {"/café": 56}


def test_a_path_with_nul_stays_apart_from_the_page():
    assert views_in("Page,Views\n/a,5\n/a%00,1\n/a\0,2") == {"/a": 5, "/a%00": 3}


def test_accents_are_composed_unless_the_path_is_too_long_to_be_a_page():
    assert page_path("/cafe\u0301") == "/café"
    assert page_path(pile := "/a" + "\u0301\u0316" * 30_000) == pile


@pytest.mark.parametrize("piece", ["," * 1000, "," * 1000 + '"\n"'], ids=["one line", "many lines"])
def test_an_endless_row_is_refused(piece):
    with pytest.raises(InvalidInput, match=r"Line 3 .* too long"):
        read("Page,Views\n/a,1\n" + piece * 1100)


def test_a_zip_of_countless_files_is_refused():
    with pytest.raises(InvalidInput, match="over 10,000 files"):
        read(zipped(dict.fromkeys(map(str, range(10_001)), ""), zipfile.ZIP_STORED))
