# ruff: noqa: E501
import io
import zipfile

import pytest

from brokenly.model.errors import InvalidInput
from brokenly.rules.tables.rows import rows_in
from brokenly.rules.tables.sheets import sheets_in
from brokenly.rules.traffic.columns import NamedColumns
from brokenly.rules.traffic.files import read_export
from tests.support.workbooks import workbook

SHEET = "xl/worksheets/sheet1.xml"


def altered(content, old, new):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as book,
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        assert old in book.read(SHEET)
        for name in book.namelist():
            copy.writestr(name, book.read(name).replace(old, new) if name == SHEET else book.read(name))
    return buffer.getvalue()


def test_rows_keep_their_numbers_and_cells_their_text():
    content = workbook(Links=[["a,b\tc", 'two\n"lines"'], [], [1200.0, None, 1.234]])
    (sheet,) = sheets_in(altered(content, b'ref="A1:C3"', b'ref="A1:A1"'), 2**20)
    rows = [(1, ["a,b\tc", 'two "lines"']), (2, []), (3, ["1200", "", "1.2340"])]
    assert list(rows_in(sheet.text, sheet.separator)) == rows


def test_page_views_come_from_the_sheet_that_lists_pages():
    content = workbook(
        Anfragen=[["Anfrage", "Klicks"], ["zelt", 9]], Seiten=[["Seite", "Klicks"], ["/a/", 1234]]
    )
    assert read_export(content, frozenset(), NamedColumns()).tally.paths == {"/a": (1234, 1)}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"</sheetData>", b" " * 2**21 + b"</sheetData>", "larger than 1 MB once unpacked"),
        (b"</sheetData>", b"".join(b'<row r="%d"><c r="XFD%d"/></row>' % (n, n) for n in range(2, 400)) + b"</sheetData>", "too many cells"),
        (b"</sheetData>", b"", "cannot be read"),
        (b"<worksheet", b'<!DOCTYPE a [<!ENTITY b "c">]><worksheet', "cannot be read"),
    ],
    ids=["inflates", "far-off cells", "damaged", "entities"],
)  # fmt: skip
def test_a_workbook_past_the_limits_is_refused(old, new, cause):
    with pytest.raises(InvalidInput, match=cause):
        sheets_in(altered(workbook(A=[["a"]]), old, new), 2**20)
