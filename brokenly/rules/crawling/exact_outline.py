"""Sums up a file, a list or a description, which no wall or error page can stand in for."""

from collections.abc import Sequence
from zlib import crc32

from brokenly.model.documents import Outline
from brokenly.model.findings import FoundLink
from brokenly.model.links import LinkKind


def exact_outline(title: str, links: Sequence[FoundLink]) -> Outline:
    """Such a read is believed however little it holds, so give one only for what was read whole."""
    keys = [(crc32(link.anchor.url.encode(errors="replace")), link.looks) for link in links]
    return Outline(
        title=title,
        size=0,
        passages={},
        links=frozenset(key for key, _ in keys),
        post_links=frozenset(key for key, looks in keys if looks is LinkKind.AFFILIATE),
        frame=frozenset(),
        exact=True,
    )
