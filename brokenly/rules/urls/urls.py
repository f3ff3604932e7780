"""Reading and comparing URLs the way browsers do."""

import re
from functools import cache, lru_cache
from urllib.parse import urlsplit

from ada_url import URL, join_url, normalize_url
from publicsuffixlist import PublicSuffixList

MAX_URL_LENGTH = 16_000
MAX_HOST_LENGTH = 253
RECENT_URLS = 2048  # worth remembering, as the rules ask the same things of a link dozens of times
_ABSOLUTE = re.compile(r"https?://[^/\\?#]", re.IGNORECASE)
_PLAIN_PATH = re.compile(r"/(?!/)[A-Za-z0-9_/-]*")
# Most addresses. A parser would change nothing in them, and is slow to call.
_NORMAL = re.compile(
    r"https?://(?:(?!xn--)[a-z0-9-]++\.)++[a-z]++(?:/(?!\.|%2[eE])[\w.~%!$&()*+,;=:@-]*+)++"
    r"(?:\?[\w.~%!$&()*+,;=:@/?-]*+)?",
    re.ASCII,
)
_PADDING = "".join(map(chr, range(0x21)))
_CONTROLS = re.compile(r"[\t\r\n\x00]")


def is_web(url: str) -> bool:
    return _ABSOLUTE.match(url) is not None


def resolve(base: str, reference: str) -> str | None:
    """The normal form of `reference` seen from `base`, whatever its scheme."""
    try:
        return reference if _NORMAL.fullmatch(reference) else join_url(base, reference)
    except ValueError:
        return None


def as_written(href: str) -> str:
    """Less the padding and line breaks that browsers ignore."""
    return href.strip(_PADDING) if href.isprintable() else _CONTROLS.sub("", href.strip(_PADDING))


def absolute(base: str, href: str) -> str | None:
    """An href as a web address. One that is absolute already stays as it was published."""
    href = as_written(href)
    if is_web(href):
        return href
    if href.startswith("//") and is_web(completed := f"{base.partition(':')[0]}:{href}"):
        return completed
    if _PLAIN_PATH.fullmatch(href):  # most menu links, and a parser would change nothing in them
        return origin_of(base) + href
    joined = resolve(base, href)
    return joined if joined and is_web(joined) else None


@lru_cache(maxsize=RECENT_URLS)
def requestable(url: str) -> str | None:
    """What a browser would ask for: escaped once, with no fragment."""
    try:
        normal = url if _NORMAL.fullmatch(url) else normalize_url(url)
    except ValueError:
        return None
    return normal.partition("#")[0] if is_web(normal) and len(normal) <= MAX_URL_LENGTH else None


_AUTHORITY = re.compile(r"[^/]*//[^/\\?#]*")


@lru_cache(maxsize=RECENT_URLS)
def host_of(url: str) -> str:
    """In lower case and ASCII, with no port or final dot; empty if the URL has none."""
    authority = _AUTHORITY.match(url)
    return _host(authority[0]) if authority else ""


@lru_cache(maxsize=8192)
def _host(authority: str) -> str:
    try:
        return URL(authority).hostname.rstrip(".")
    except ValueError:
        return ""


@lru_cache(maxsize=RECENT_URLS)
def bare_host(url: str) -> str:
    return host_of(url).removeprefix("www.")


@lru_cache(maxsize=RECENT_URLS)
def origin_of(url: str) -> str:
    """The scheme, host and port of a requestable URL."""
    authority = _AUTHORITY.match(url)
    return authority[0] if authority else ""


def after_origin(url: str) -> str:
    """The path, query and fragment, as they are written."""
    return url[len(origin_of(url)) :]


@lru_cache(maxsize=RECENT_URLS)
def path_of(url: str) -> str:
    return after_origin(url).partition("#")[0].partition("?")[0] or "/"


def query_of(url: str) -> str:
    return url.partition("#")[0].partition("?")[2]


def port_of(url: str) -> int | None:
    """The port of a requestable URL, unless it is the scheme's own."""
    return urlsplit(url).port


def endpoint_of(url: str) -> tuple[str, int | None]:
    """What two addresses on one site's server share, whatever their scheme or `www`."""
    return bare_host(url), port_of(requestable(url) or "")


@cache
def _suffixes(with_punycode: bool) -> PublicSuffixList:
    """Spelling the list in punycode too is most of the time that it takes to load."""
    return PublicSuffixList(accept_encoded_idn=with_punycode)


@lru_cache(maxsize=8192)
def registered_domain(host: str) -> str:
    """`shop.example.co.uk` gives `example.co.uk`. An address or a lone name stays whole."""
    if host.startswith("[") or host.replace(".", "").isdigit():
        return host
    return str(_suffixes("xn--" in host.lower()).privatesuffix(host) or host)


def is_public_name(host: str) -> bool:
    """Whether it ends in a real top-level domain, as `index.php` does not."""
    return _suffixes("xn--" in host.lower()).privatesuffix(host, accept_unknown=False) is not None
