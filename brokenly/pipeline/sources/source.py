"""What a job asks of the place that a site's documents come from."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from brokenly.model.documents import Coverage, Document

Deliver = Callable[[Document], Awaitable[None]]


class Source(Protocol):
    """It only finds and reads. Storing, judging and retiring are the same for every source.

    It raises ScanFailed if it cannot begin, and leaves out what `pages.crawled_by` shows to be done.
    """

    @property
    def read_with(self) -> str:
        """Names the rules and options by which it picks links. A page read under others is read afresh."""

    @property
    def expected(self) -> int:
        """How many documents it has come to know of so far."""

    async def read_all(self, deliver: Deliver) -> Coverage: ...

    async def read_these(self, addresses: Sequence[str], deliver: Deliver) -> None: ...
