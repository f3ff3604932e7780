"""Which responses are web pages."""

import re
from functools import lru_cache


@lru_cache(maxsize=64)
def is_markup(content_type: str) -> bool:
    """Whether a body of this type is worth downloading."""
    return re.split("[;,]", content_type)[0].strip().lower() in ("", "text/html", "application/xhtml+xml")
