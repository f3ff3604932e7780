"""Lists of paths and patterns, which people also type several to a line, and with comments."""

import re

_COMMENT = re.compile(r"(?:^|\s)#.*")
# A comma inside a name, as in /news,12.html, belongs to the path.
_SEPARATOR = re.compile(r"""[,;|](?=[\s/*?"'“‘]|https?://|$)|(?<=[\s/*"'”’])[,;|]|[，、；]""", re.IGNORECASE)
QUOTES = "\"'`“”‘’"


def entries_in(line: str) -> list[str]:
    pieces = _SEPARATOR.split(_COMMENT.sub("", line))
    return [entry for piece in pieces if (entry := piece.strip().strip(QUOTES))]
