import csv
import io

from hypothesis import example, given
from hypothesis import strategies as st

from brokenly.report.spreadsheet import to_csv


def read_back(*cells):
    text = b"".join(to_csv(["column"] * len(cells), [cells])).decode("utf-8-sig")
    [_, row] = csv.reader(io.StringIO(text, newline=""))
    return row


@given(st.text('=+-@＝ \t\r\n\x00\x1b",a'))
@example("\x00=1+1")
def test_no_text_becomes_a_formula_or_another_cell(text):
    cell, after = read_back(text, "after")
    assert after == "after"
    assert cell.isprintable()
    assert not cell.lstrip().startswith(tuple("=+-@＝"))


@given(st.lists(st.none() | st.integers() | st.text("=-＠ \u3000\t\u202e,a", max_size=3), max_size=4))
def test_a_cell_is_written_alike_whatever_else_is_in_its_column(values):
    text = b"".join(to_csv(["a", "b"], [(value, 1) for value in values * 60])).decode("utf-8-sig")
    beside_a_formula = [b"".join(to_csv("ab", [(value, 1), ("=", 1)])).decode() for value in values]
    assert text.split("\r\n")[1:-1] == [one.split("\r\n")[1] for one in beside_a_formula] * 60


def test_ordinary_values_are_left_as_they_are():
    assert read_back('Größe, "XL"', -3, None) == ['Größe, "XL"', "-3", ""]


def test_a_cell_is_cut_to_what_a_spreadsheet_holds():
    assert len(read_back("a" * 40_000)[0]) < 32_767
