import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from brokenly.model.errors import InvalidInput
from brokenly.rules.lists.reading import read_list
from tests.support.workbooks import workbook

A, B = "https://amzn.to/3aB", "https://www.amazon.com/s?k=tent&sprefix=te,aps,12&tag=me-20"


def read(data):
    anchors = read_list(data.encode() if isinstance(data, str) else data).anchors
    return [(anchor.line, anchor.url, anchor.text) for anchor in anchors]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"{A}\r\n\r\n {B} \r\n", [(1, A, ""), (3, B, "")]),
        (f"url\n{B}\n{B}1", [(2, B, ""), (3, B + "1", "")]),
        (f'"{B}"\n{A},', [(1, B, ""), (2, A, "")]),
        (f"{A},Tent\n{A}x,Pegs", [(1, A, "Tent"), (2, A + "x", "Pegs")]),
        (f'My links\n\nName,URL,Shop\n"Tent, blue","{B}",rei.com', [(4, B, "Tent, blue · rei.com")]),
        (f"{A},Tent\n{A}x,\n{A}y,", [(1, A, "Tent"), (2, A + "x", ""), (3, A + "y", "")]),
        (f"Name;Link\nTent;{B}", [(2, B, "Tent")]),
        (f"Tent\t{A}\t{B}", [(1, A, "Tent"), (1, B, "Tent")]),
        (f"Hi all, try the tent ({A}), or this: {B}.", [(1, A, "Hi all, try the tent"), (1, B, "or this")]),
        (f"- [Tent]({A})", [(1, A, "Tent")]),
        ("amzn.to/3aB\nwww.rei.com\nme@rei.com\nand/or", [(1, A, ""), (2, "https://www.rei.com", "")]),
        ("name,link\nShop,rei.com", [(2, "https://rei.com", "Shop")]),
        ("htp://rei.com/a", [(1, "htp://rei.com/a", "")]),
        (f'name,link\nTent,"=HYPERLINK(""{A}"",""Buy"")"', [(2, A, "Tent · Buy")]),
        (
            f'<p>\n<img src="{A}x"><a href="{A}?a=1&amp;b=2">Tent</a><a href="/x">',
            [(2, f"{A}?a=1&b=2", "Tent")],
        ),
        (f"Café\t{A}".encode("utf-16"), [(1, A, "Café")]),
        (workbook(Camp=[["Tent", A]], Hike=[[], [B]]), [(1, A, "Camp · Tent"), (2, B, "Hike")]),
    ],
)
def test_links_come_with_their_rows_and_labels(text, found):
    assert read(text) == found


def test_a_workbooks_links_are_found_behind_their_words():
    book, buffer = Workbook(), io.BytesIO()
    for row in (["Tent", "Buy"], ["Pegs", f'=HYPERLINK("{B}","Buy")'], ["Edited", A + "new"]):
        book.active.append(row)
    book.active["B1"].hyperlink = book.active["B3"].hyperlink = A
    book.save(buffer)
    assert read(buffer.getvalue()) == [(1, A, "Tent · Buy"), (2, B, "Pegs"), (3, A + "new", "Edited")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"name,url\nTent,{B}", "Line 2 has more cells"),
        (f'name,url\n"Tent,{A}\nPegs,{A}x\n', "Line 2 opens a quotation mark"),
        (f"{A}\n{A}x\n{A}y,Tent", "line 3, “,Tent” may be a label"),
        (f"name,site\nTent,{A},b\nPegs,{A}x\nMap,{A}y", "Line 2 has more cells"),
        (f"{A}/1,2,3\n{A}/4,5,6", "Line 1 has only numbers"),
        ("%PDF-1.7", "PDF"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_cause(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(text)


def test_a_row_that_lost_its_link_is_told():
    assert read_list(f"name,url\nTent,{A}\nPegs,Buy now\nStove,\n".encode()).unread == ["row 3: “Buy now”"]


@given(
    rows=st.lists(
        st.tuples(st.text('ab é,;"\n', max_size=9), st.sampled_from([A, B])), min_size=1, max_size=5
    ),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_whatever_a_spreadsheet_saves_gives_its_links(rows, separator, quoting):
    csv.writer(buffer := io.StringIO(), delimiter=separator, quoting=quoting).writerows(
        [("Name", "URL"), *rows]
    )
    assert [url for _, url, _ in read(buffer.getvalue())] == [url for _, url in rows]
