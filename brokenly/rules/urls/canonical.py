"""One spelling for the many in which a shop's address is published."""

import re

from brokenly.rules.urls.parameter_names import is_tracking
from brokenly.rules.urls.parameters import with_plain_ampersands
from brokenly.rules.urls.urls import requestable

_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_PATH_SESSION = re.compile(r";jsessionid=[^/;]*", re.IGNORECASE)


def without_tracking(url: str) -> str:
    """Equal only for addresses of one page: a parameter that might name a product or variant stays."""
    address, _, fragment = with_plain_ampersands(url).partition("#")
    address = _ESCAPE.sub(lambda escape: escape[0].upper(), requestable(address) or address)
    address, _, query = address.partition("?")
    kept = [pair for pair in query.split("&") if pair and not _only_tracks(pair)]
    kept.sort(key=lambda pair: pair.partition("=")[0])  # the order of one name's values may matter
    route = f"#{fragment}" if fragment.startswith(("/", "!")) else ""
    return _PATH_SESSION.sub("", address) + ("?" + "&".join(kept) if kept else "") + route


def _only_tracks(pair: str) -> bool:
    name, _, value = pair.partition("=")
    # Some shops put ";" between parameters, and some links are joined with a second "?".
    return is_tracking(name.lower()) and not ("=" in value and (";" in value or "?" in value))
