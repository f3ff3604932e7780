"""Finds links by what people see of them: address, product, anchor text or the post's title."""

from typing import Any
from urllib.parse import quote

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles

from brokenly.rules.urls.display import searchable
from brokenly.store.tables.columns import OutsideText
from brokenly.store.tables.links import LINK, LINKS, PLACEMENT
from brokenly.store.tables.sites import PAGE
from brokenly.store.tables.targets import TARGET


def found_by(site_id: int, text: str, among_few: bool = False) -> Any:
    """A condition on a link. `among_few` reads each link's own target and posts, not all of the site's."""
    named = sa.select(TARGET.id).where(_holds(TARGET.product, text) | _holds(TARGET.final_url, text, True))
    titled = sa.select(PAGE.id).where(_holds(PAGE.title, text))
    if among_few:
        by_target = _has_row(named.where(TARGET.id == LINK.target_id))
        by_post = _has_row(titled.where(PAGE.id == PLACEMENT.page_id, PLACEMENT.link_id == LINK.id))
    else:
        by_target = LINK.target_id.in_(named.where(TARGET.site_id == site_id).correlate(None))
        on_titled = PLACEMENT.page_id.in_(titled.where(PAGE.site_id == site_id).correlate(None))
        by_post = LINK.id.in_(sa.select(PLACEMENT.link_id).where(on_titled).correlate(None))
    # Under an OR, each subquery is run once. As a join, PostgreSQL may compare every pair of links.
    return sa.or_(
        LINK.searchable.like(_pattern(searchable(text)), escape="^"),
        LINK.anchor_texts.like(_pattern(text.casefold()), escape="^"),
        by_target,
        by_post,
    )


def _has_row(query: Any) -> Any:
    """Not EXISTS, which PostgreSQL may answer by reading the whole table once."""
    return query.limit(1).correlate(LINKS).scalar_subquery().is_not(None)


def _pattern(text: str) -> Any:
    literal = text.replace("^", "^^").replace("%", "^%").replace("_", "^_")
    return sa.literal(f"%{literal}%", OutsideText())


def _holds(column: Any, text: str, is_address: bool = False) -> Any:
    """Whether the column contains the text, in any case."""
    # Neither database is sure to know the cases of other alphabets.
    words = {text} if text.isascii() else {text, text.lower(), text.upper(), text.title(), text.capitalize()}
    if is_address:
        words = {text, *(quote(word, safe=":/?&=%") for word in words)}
    tests = []
    for word in sorted(words):
        fold = _AsciiCase if word.isascii() else _AnyCase
        tests.append(fold(column).like(fold(_pattern(word)), escape="^"))
    return sa.or_(*tests)


class _AnyCase(sa.sql.functions.FunctionElement[str]):
    inherit_cache = True
    type = OutsideText()
    on_postgres = "lower({})"


class _AsciiCase(_AnyCase):
    inherit_cache = True
    on_postgres = 'lower({} COLLATE "C")'  # in half the time


@compiles(_AnyCase)
def _lowered(element: _AnyCase, compiler: Any, **options: Any) -> str:
    text: str = compiler.process(element.clauses, **options)
    # SQLite's LIKE ignores case already, and lower() would double the cost of a search.
    return text if compiler.dialect.name == "sqlite" else element.on_postgres.format(text)
