import io

import pytest
from openpyxl import load_workbook

from brokenly.model.errors import InvalidInput
from brokenly.model.verdict import PROBLEMS
from brokenly.report.as_csv import links_csv
from brokenly.rules.edits.import_file import read_replacements
from brokenly.store.queries.link_lists import LinkFilter, each_link
from tests.support.visitor import STOVE, publish_blog
from tests.support.workbooks import workbook

A, B, NEW = "https://shop.example/café?a=1;2", "https://shop.example/b,c", "https://shop.example/new"
CLEAN = f'url,replace_with\n{A},{NEW}\n"{B}",unlink\n'
FILES = {
    "clean": CLEAN.encode(),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": f"url\treplace_with\r\n{A}\t{NEW}\r\n{B}\tUnlink\r\n".encode("utf-16"),
    "semicolons, a title and a total": (
        f'sep=;\nLinks, to mend;;\n;;\nReplace With;note; URL \n {NEW} ;"a\nb";"{A}"\n\nUNLINK;;{B}\n2;;Total'
    ).encode("utf-8-sig"),
    "repeated and unfilled rows": f"{CLEAN}url,replace_with\n{A},{NEW}\n{NEW},\n{NEW}2,n/a\n{NEW}3".encode(),
    "a workbook": workbook(
        Notes=[["Read me"]], Links=[[], [None, "url", "replace_with"], [1, A, NEW], [2, B, "unlink"]]
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name):
    assert [(row.url, row.replace_with) for row in read_replacements(FILES[name])] == [
        (A, NEW),
        (B, "unlink"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "headings url and replace_with"),
        (f"{A},{NEW}", "headings url and replace_with"),
        (f"url,replace_with\n{A},", "No row"),
        (f"url,replace_with\n,{NEW}", "Line 2 has a replacement but no url"),
        (f"url,replace_with\n{B},{NEW}", "Line 2 has more cells"),
        (f'url,replace_with\n"{A},{NEW}"', "Line 2 has several addresses"),
        (f"{CLEAN}{A},unlink", "Lines 2 and 4 give different"),
        ("url,replace_with,URL", "several columns"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_replacements(text.encode())


def test_a_filled_in_export_imports_as_it_is(db, internet, scan):
    publish_blog(internet)
    scanned = scan()
    listed = each_link(db, scanned.site.id, LinkFilter(statuses=PROBLEMS))
    header, *rows = b"".join(links_csv(listed)).decode().splitlines()
    assert header.endswith(",replace_with")
    filled = [header, *(row + NEW if row.startswith(STOVE) else row for row in rows)]
    assert [(row.url, row.replace_with) for row in read_replacements("\r\n".join(filled).encode())] == [
        (STOVE, NEW)
    ]


def test_a_linked_cell_gives_its_address_and_not_its_words():
    book, saved = (
        load_workbook(io.BytesIO(workbook(Links=[["url", "replace_with"], [B, "Shop.example"]]))),
        io.BytesIO(),
    )
    book.active["B2"].hyperlink = NEW
    book.save(saved)
    assert [(row.url, row.replace_with) for row in read_replacements(saved.getvalue())] == [(B, NEW)]
