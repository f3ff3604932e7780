"""Finds links by what people see of them: address, product, anchor text or the post's title."""

from typing import Any
from urllib.parse import quote

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles

from brokenly.rules.urls.display import searchable
from brokenly.store.tables.columns import OutsideText
from brokenly.store.tables.links import LINK, LINKS, PLACEMENT
from brokenly.store.tables.sites import PAGE


def found_by(site_id: int, text: str, among_few: bool = False) -> Any:
    """A condition on a link. `among_few` reads each link's own posts, and not all of the site's."""
    # Neither database is sure to know the cases of other alphabets.
    words = {text} if text.isascii() else {text, text.lower(), text.upper(), text.title(), text.capitalize()}
    escaped = {quote(spelling, safe=":/?&=%") for spelling in words}
    titled = sa.select(PAGE.id).where(_holds(_AnyCase(PAGE.title), words))
    if among_few:  # not by EXISTS, which PostgreSQL may answer by reading the whole table once
        own = titled.where(PAGE.id == PLACEMENT.page_id, PLACEMENT.link_id == LINK.id)
        by_post = own.limit(1).correlate(LINKS).scalar_subquery().is_not(None)
    else:
        on_titled = PLACEMENT.page_id.in_(titled.where(PAGE.site_id == site_id).correlate(None))
        by_post = LINK.id.in_(sa.select(PLACEMENT.link_id).where(on_titled).correlate(None))
    # Under an OR, the subquery is run once. As a join, PostgreSQL may compare every pair of links.
    return sa.or_(
        _holds(LINK.target_words, words | escaped),
        LINK.searchable.like(_pattern(searchable(text)), escape="^"),
        LINK.anchor_texts.like(_pattern(text.casefold()), escape="^"),
        by_post,
    )


def _pattern(text: str) -> Any:
    literal = text.replace("^", "^^").replace("%", "^%").replace("_", "^_")
    return sa.literal(f"%{literal}%", OutsideText())


def _holds(lowered: Any, spellings: set[str]) -> Any:
    return sa.or_(*(lowered.like(_AnyCase(_pattern(text)), escape="^") for text in sorted(spellings)))


class _AnyCase(sa.sql.functions.FunctionElement[str]):
    inherit_cache = True
    type = OutsideText()


@compiles(_AnyCase)
def _lowered(element: _AnyCase, compiler: Any, **options: Any) -> str:
    text: str = compiler.process(element.clauses, **options)
    # SQLite's LIKE ignores case already, and lower() would double the cost of a search.
    return text if compiler.dialect.name == "sqlite" else f"lower({text})"
