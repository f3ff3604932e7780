"""Long lists, a page at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from brokenly.web.framework.page_request import PageRequest

T = TypeVar("T")


@dataclass(frozen=True)
class ListPage(Generic[T]):
    rows: Sequence[T]
    total: int
    number: int
    size: int

    @property
    def last(self) -> int:
        return max(1, -(-self.total // self.size))

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size


def paged(
    visit: PageRequest, read: Callable[[int, int], tuple[Sequence[T], int]], size: int = 50
) -> ListPage[T]:
    """`read` takes an offset and a limit. Lists shrink as links are fixed, so past the end is the end."""
    number = visit.query_number("page") or 1
    page = ListPage(*read((number - 1) * size, size), number, size)
    return page if number <= page.last else ListPage(*read((page.last - 1) * size, size), page.last, size)


def paged_list(visit: PageRequest, rows: Sequence[T], size: int = 50) -> ListPage[T]:
    return paged(visit, lambda offset, limit: (rows[offset : offset + limit], len(rows)), size)
