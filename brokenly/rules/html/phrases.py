"""Titles and headings, reduced to a form that tables of phrases can match."""

import re
import unicodedata

_SEPARATOR = re.compile(r"\s(?:-+|/|::|~)\s|[|–—·•»«｜]")
_NOT_A_WORD = re.compile(r"[\W_]+")
_DROPPED = re.compile("['’`\u0300-\u036f]")


def plain(text: str) -> str:
    """Lower-case words and single spaces, with no accents, apostrophes or punctuation."""
    bare = _DROPPED.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return _NOT_A_WORD.sub(" ", unicodedata.normalize("NFC", bare)).strip()


def title_pieces(title: str) -> list[str]:
    """`Sign in | Shop` gives `Sign in` and `Shop`."""
    return [piece for part in _SEPARATOR.split(title) if (piece := part.strip())]


def title_parts(title: str) -> list[str]:
    return [words for piece in title_pieces(title) if (words := plain(piece))]


def any_of(phrases: str) -> str:
    """A pattern for a comma-separated list of phrases in any script, to match `plain` text."""
    return "(?:" + "|".join(sorted(map(plain, phrases.split(",")), key=len, reverse=True)) + ")"
