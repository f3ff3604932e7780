"""Which of a feed's columns holds what, by the names in columns.toml."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

FORMATS: dict[str, dict[str, Any]] = tomllib.loads(files(__package__).joinpath("columns.toml").read_text())
FEED_LIST: dict[str, str] = FORMATS.pop("list")


class Cells(NamedTuple):
    """A row's values, as the feed writes them."""

    title: str
    url: str
    link: str
    stock: str
    flag: str
    quantity: str
    for_sale: str
    brand: str
    gtin: str
    mpn: str
    sku: str
    category: str
    price: str
    currency: str
    shop: str
    updated: str
    awin_id: str


@lru_cache(maxsize=2048)
def plain(name: str) -> str:
    return re.sub(r"^g:|^\{.*\}|[\W_]", "", name.strip().lower())


def _names(format_name: str, field: str) -> list[str]:
    return [plain(name) for name in FORMATS[format_name].get(field, "").split()]


_KNOWN = {name: {known for field in Cells._fields for known in _names(name, field)} for name in FORMATS}
KNOWN_NAMES = frozenset().union(*_KNOWN.values())
STOCK_NAMES = frozenset(
    known for name in FORMATS for field in ("stock", "flag", "quantity") for known in _names(name, field)
)


def format_of(headings: Iterable[str]) -> str:
    """The format that knows most of them."""
    present = set(map(plain, headings))
    return max(FORMATS, key=lambda name: len(_KNOWN[name] & present))


class FeedColumns:
    def __init__(self, headings: Sequence[str]) -> None:
        self.format = format_of(headings)
        places = {plain(heading): place for place, heading in reversed(list(enumerate(headings)))}
        formats = (self.format, *FORMATS)
        self.places = {
            field: list(
                dict.fromkeys(places[n] for name in formats for n in _names(name, field) if n in places)
            )
            for field in Cells._fields
        }
        self._wanted = [
            (index, place) for index, found in enumerate(self.places.values()) for place in reversed(found)
        ]

    def cells(self, row: Sequence[str]) -> Cells:
        values = [""] * len(Cells._fields)
        for index, place in self._wanted:
            if value := row[place].strip():
                values[index] = value
        return Cells._make(values)

    @property
    def has_address(self) -> bool:
        return bool(self.places["url"] or self.places["link"])

    @cached_property
    def missing(self) -> str | None:
        """The column without which the feed is of no use, in words."""
        names = FORMATS[self.format]
        if not self.has_address:
            wanted = " or ".join(names[field].split()[0] for field in ("link", "url") if field in names)
            return f"the product's address ({wanted})"
        return None if self.places["title"] else f"the product's name ({names['title'].split()[0]})"
