"""Finds links by what people see of them: address, product, anchor text or the post's title."""

from typing import Any
from urllib.parse import quote

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles

from brokenly.rules.urls.display import searchable
from brokenly.store.tables.columns import OutsideText
from brokenly.store.tables.links import LINK, PLACEMENT
from brokenly.store.tables.sites import PAGE
from brokenly.store.tables.targets import TARGET


def found_by(site_id: int, text: str) -> Any:
    """A condition on a link."""
    # Neither database is sure to know the cases of other alphabets.
    words = {text} if text.isascii() else {text, text.lower(), text.upper(), text.title(), text.capitalize()}
    escaped = {text, *(quote(spelling, safe=":/?&=%") for spelling in words)}
    titled = sa.select(PAGE.id).where(PAGE.site_id == site_id, _holds(PAGE.title, words))
    placed = sa.select(PLACEMENT.link_id).where(PLACEMENT.page_id.in_(titled.correlate(None)))
    named = sa.select(TARGET.id).where(TARGET.site_id == site_id)
    named = named.where(_holds(TARGET.product, words) | _holds(TARGET.final_url, escaped))
    # Under an OR, each subquery is run once. As a join, PostgreSQL may compare every pair of links.
    return sa.or_(
        LINK.searchable.like(_pattern(searchable(text)), escape="^"),
        LINK.anchor_texts.like(_pattern(text.casefold()), escape="^"),
        LINK.target_id.in_(named.correlate(None)),
        LINK.id.in_(placed.correlate(None)),
    )


def _pattern(text: str) -> Any:
    literal = text.replace("^", "^^").replace("%", "^%").replace("_", "^_")
    return sa.literal(f"%{literal}%", OutsideText())


def _holds(column: Any, spellings: set[str]) -> Any:
    """Whether the column contains one of them, in any case."""
    patterns = (_AnyCase(_pattern(text)) for text in sorted(spellings))
    return sa.or_(*(_AnyCase(column).like(pattern, escape="^") for pattern in patterns))


class _AnyCase(sa.sql.functions.FunctionElement[str]):
    inherit_cache = True
    type = OutsideText()


@compiles(_AnyCase)
def _lowered(element: _AnyCase, compiler: Any, **options: Any) -> str:
    return f"lower({compiler.process(element.clauses, **options)})"


@compiles(_AnyCase, "sqlite")
def _as_it_is(element: _AnyCase, compiler: Any, **options: Any) -> str:
    # Its LIKE ignores case already, and lower() would double the cost of a search.
    return str(compiler.process(element.clauses, **options))
