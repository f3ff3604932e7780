"""What the kinds of WordPress document have in common."""

from collections.abc import AsyncIterator
from typing import Any, Protocol

from brokenly.pipeline.fixing.editor import Editable

Item = dict[str, Any]


class Shelf(Protocol):
    """One kind of document. A handle is its shelf's name, a space, and the key that these calls take."""

    name: str

    async def read(self, key: str) -> Editable: ...

    async def write(self, document: Editable, text: str) -> str:
        """Gives the text as it was saved."""


class ListedShelf(Shelf, Protocol):
    def documents(self) -> AsyncIterator[Editable]: ...


def key_of(document: Editable) -> str:
    return document.handle.partition(" ")[2]


def raw(item: Item, name: str) -> str | None:
    """A field as it is stored. None if WordPress did not give it, which must never pass for empty."""
    value = item.get(name)
    text = value.get("raw") if isinstance(value, dict) else None
    return text if isinstance(text, str) else None
