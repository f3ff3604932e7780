"""Reading and removing a URL's parameters without re-encoding the rest of it."""

import re
from collections.abc import Container, Mapping
from functools import lru_cache

from brokenly.rules.urls.urls import RECENT_URLS, host_of, query_of

_ESCAPED_AMPERSAND = re.compile(r"&(?:amp;|#0*38;)+", re.IGNORECASE)
# Other bytes stay escaped: that is the same address, whatever their character set.
_ASCII_ESCAPE = re.compile(r"%([2-7][0-9a-f])", re.IGNORECASE)
_STILL_ENCODED = re.compile(r"https?(?:%(?:25)*3a|:%2f)|[\w.-]+%(?:25)*2f", re.IGNORECASE)
_SCHEME = re.compile(r"(https?):/+", re.IGNORECASE)
_BARE_HOST = re.compile(
    r"(?://)?((?:[a-z0-9-]+\.)+(?!(?:s?html?|php|aspx?|jsp|cfm|pdf)\b)[a-z]{2,}(?:[/?#].*)?)", re.IGNORECASE
)
_MOST_ENCODINGS = 3


def with_plain_ampersands(url: str) -> str:
    """Undoes the HTML escaping that editors apply once too often."""
    return _ESCAPED_AMPERSAND.sub("&", url) if ";" in url else url


def decoded(text: str) -> str:
    return _ASCII_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text) if "%" in text else text


def pairs_in(query: str) -> list[tuple[str, str]]:
    """Names as written and values decoded once. Empty values are left out."""
    parts = [part.partition("=") for part in query.split("&")]
    return [(name, decoded(value)) for name, _, value in parts if value]


def parameters_in(query: str) -> dict[str, str]:
    """The first value of each name, in lower case."""
    return {name.lower(): value for name, value in reversed(pairs_in(query))} if query else {}


@lru_cache(maxsize=RECENT_URLS)
def parameters_of(url: str) -> Mapping[str, str]:
    return parameters_in(query_of(with_plain_ampersands(url)))


def without_parameters(url: str, names: Container[str]) -> str:
    """Drops the lower-case `names` from the query, and from a fragment that is written like one."""
    address, _, fragment = with_plain_ampersands(url).partition("#")
    address, _, query = address.partition("?")
    for separator, text in (("?", query), ("#", fragment)):
        kept = [
            part
            for part in text.split("&")
            if part and not ("=" in part and part.partition("=")[0].lower() in names)
        ]
        if kept:
            address += separator + "&".join(kept)
    return address


def embedded_address(value: str) -> str | None:
    """The web address in a parameter's value. A path with no host gives None."""
    for _ in range(_MOST_ENCODINGS):
        value = value.strip()
        if value.startswith("[["):
            value = value[2:].removesuffix("]]")
        if not _STILL_ENCODED.match(value):
            break
        value = decoded(value)
    if scheme := _SCHEME.match(value):
        address = f"{scheme[1].lower()}://{value[scheme.end() :]}"
    elif bare := _BARE_HOST.fullmatch(value):
        address = f"https://{bare[1]}"
    else:
        return None
    return address if host_of(address) else None
