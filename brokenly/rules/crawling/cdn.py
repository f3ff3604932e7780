"""Whether a CDN answered from its cache, in one vocabulary for every vendor."""

import re
from collections.abc import Mapping

WARM = frozenset({"HIT", "STALE", "REVALIDATED"})
COLD = frozenset({"MISS", "EXPIRED"})
_PLAIN = WARM | COLD | {"DYNAMIC", "BYPASS", "UPDATING", "PRERENDER", "PASS"}
_HEADERS = ("cf-cache-status", "x-cache", "x-cache-remote", "x-vercel-cache", "cache-status")
_QUOTED = re.compile(r'"[^"]*"')


def cache_status(headers: Mapping[str, str]) -> str | None:
    """None when no cache speaks. Header names are in lower case."""
    for name in _HEADERS:
        if value := headers.get(name, "").strip(", \t"):
            # In a list of caches, the last is the one nearest the visitor.
            nearest = _QUOTED.sub("", value).rpartition(",")[2].upper()
            return _from_parameters(nearest) if ";" in nearest else _from_word(nearest)
    if request_ids := headers.get("x-varnish", "").split():
        return "HIT" if len(request_ids) > 1 else "MISS"
    return None


def _from_parameters(value: str) -> str:
    """RFC 9211: the cache's name, then `hit` or `fwd=reason`."""
    name, *parameters = (part.strip() for part in value.split(";"))
    if "HIT" in parameters or "HIT=?1" in parameters:
        return "HIT"
    return "MISS" if any(part.startswith("FWD=") for part in parameters) else _from_word(name)


def _from_word(value: str) -> str:
    """Such as `HIT`, `RefreshHit from cloudfront` or `TCP_MEM_HIT from a23-1-2-3`."""
    word = re.split(r"[\s:(]", value.strip(), maxsplit=1)[0]
    if word in _PLAIN:
        return word
    if word == "REFRESHHIT" or (word.startswith("TCP_") and "HIT" in word):
        return "HIT"
    return "MISS" if word.startswith("TCP_") and "MISS" in word else "BYPASS"
