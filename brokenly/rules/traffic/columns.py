"""Chooses a table's page column and views column, or says why it cannot."""

from collections.abc import Callable
from typing import NamedTuple

from brokenly.model.errors import InvalidInput
from brokenly.rules.tables.rows import cell_at, is_address
from brokenly.rules.traffic import headings
from brokenly.rules.traffic.numbers import is_number
from brokenly.rules.traffic.paths import page_path
from brokenly.rules.traffic.tables import Table
from brokenly.rules.urls import urls


class NamedColumns(NamedTuple):
    """The owner's choice of columns, each a heading or a number from 1."""

    page: str | None = None
    views: str | None = None


class Columns(NamedTuple):
    page: int
    views: int
    host: int | None


def columns_of(table: Table, wanted: NamedColumns) -> Columns:
    page = _named(table, wanted.page, "page") if wanted.page else _page_column(table)
    if page not in _holding(table, is_address):
        raise _refusal(table, f"{label(table, page)} holds no paths or URLs", "page")
    views = _named(table, wanted.views, "views") if wanted.views else _views_column(table, page)
    host = next((index for index, name in enumerate(table.header) if headings.is_host(name)), None)
    return Columns(page, views, None if host == page else host)


def label(table: Table, index: int) -> str:
    name = cell_at(table.header, index)[:60]
    return f"{name!r} (column {index + 1})" if name else f"column {index + 1}"


def _named(table: Table, name: str, role: str) -> int:
    found = [i for i, heading in enumerate(table.header) if headings.plain(heading) == headings.plain(name)]
    if not found and name.strip().isdecimal() and len(name) < 5 and 0 < int(name) <= _width(table):
        return int(name) - 1
    if len(found) != 1:
        fault = f"{'several columns are' if found else 'no column is'} called {name[:60]!r}"
        raise _refusal(table, f"{fault}. There are {_listed(table, list(range(_width(table))))}", role)
    return found[0]


def _page_column(table: Table) -> int:
    found = _holding(table, is_address)
    found = [i for i in found if not headings.names_another_page(cell_at(table.header, i))] or found
    if len(found) > 1 and all(len({page_path(cell_at(row, i)) for i in found}) == 1 for row in table.sample):
        return max(found, key=lambda i: urls.is_web(cell_at(table.sample[0], i)))  # it names the host too
    if len(found) != 1:
        fault = (
            f"{_listed(table, found)} could each be the page" if found else "no one column holds the paths"
        )
        raise _refusal(table, fault, "page")
    return found[0]


def _views_column(table: Table, page: int) -> int:
    ranks = {
        i: rank for i, name in enumerate(table.header) if (rank := headings.views_rank(name)) is not None
    }
    ranks.pop(page, None)
    # In some languages Search Console's word for impressions is Analytics' word for views.
    clicks = [i for i in ranks if headings.is_clicks(table.header[i])]
    if clicks == [1] and len(table.header) == 5 and cell_at(table.sample[0], 3).endswith("%"):
        return clicks[0]
    numeric = _holding(table, is_number)
    found = [i for i, rank in ranks.items() if rank == min(ranks.values())] or [
        i for i in numeric if not headings.counts_something_else(cell_at(table.header, i))
    ]
    if len(found) > 1:
        raise _refusal(table, f"{_listed(table, found)} could each be the views", "views")
    if not found:
        raise _refusal(table, f"no column counts views, only {_listed(table, numeric) or 'text'}", "views")
    return found[0]


def _holding(table: Table, test: Callable[[str], bool]) -> list[int]:
    """The columns in which most cells pass the test."""
    return [
        index
        for index in range(_width(table))
        if sum(test(cell_at(row, index)) for row in table.sample) * 2 > len(table.sample)
    ]


def _width(table: Table) -> int:
    return max(map(len, [table.header, *table.sample]))


def _listed(table: Table, indexes: list[int]) -> str:
    return " and ".join(label(table, index) for index in indexes[:12])


def _refusal(table: Table, fault: str, role: str) -> InvalidInput:
    return InvalidInput(
        f"Line {table.line or 1}: {fault}. Name the {role} column, by heading or number.",
        f"{role}_column",
    )
