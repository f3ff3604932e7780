"""Suggestions, as records and as text."""

from collections.abc import Iterator, Sequence
from typing import Any

from brokenly.model.suggestions import Suggestion
from brokenly.store.tables.links import LinkRow


def suggestions_record(link: LinkRow, suggestions: Sequence[Suggestion]) -> dict[str, Any]:
    return {
        "url": link.url,
        "suggestions": [
            {
                "url": one.url,
                "destination": one.destination or None,
                "title": one.title,
                "why": one.why,
                "same_product": one.same_product,
            }
            for one in suggestions
        ],
    }


def suggestions_lines(link: LinkRow, suggestions: Sequence[Suggestion]) -> Iterator[str]:
    yield f"{link.status.label}: {link.product or link.destination or link.url}"
    if link.product or link.destination:
        yield f"  {link.url}"
    for number, one in enumerate(suggestions, 1):
        yield f"  {number}. {one.title}{' (same product)' if one.same_product else ''}"
        yield f"     {one.why}"
        yield f"     {one.url}"
    if not suggestions:
        yield "  Nothing to suggest."
    yield ""
