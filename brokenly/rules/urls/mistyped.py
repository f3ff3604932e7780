"""Addresses that were mistyped so that a browser cannot follow them, and what was meant."""

import re
from functools import lru_cache

from brokenly.rules.urls.parameter_names import SEARCH_KEYS
from brokenly.rules.urls.urls import MAX_URL_LENGTH, RECENT_URLS, as_written, host_of, is_public_name, is_web

_DOUBLE_QUOTE = r'(?:["“”„‟″«»]|%22|%E2%80%(?:9[CDE]|B3))'
_WRAPPING = rf"(?:{_DOUBLE_QUOTE}|['‘’′<>()\[\]\\\s\u200b\ufeff]|%20|%C2%A0|%E2%80%(?:9[89]|8B|B2))"
_OPENING = re.compile(rf"(?:(?:href=)?{_WRAPPING})++", re.IGNORECASE)
_CLOSING = re.compile(rf"{_WRAPPING}{{1,8}}$", re.IGNORECASE)
_QUOTE = re.compile(_DOUBLE_QUOTE, re.IGNORECASE)
_SCHEME = re.compile(
    r"(?:h{0,2}t{1,3}p{1,2}s{0,2}|htt?sp|htpts?|htts)(?:[:;]++ ?/*+|//++:?)(?:\s|%20)*+|:?//", re.IGNORECASE
)
# Browsers forgive these: any number of slashes after http:, and more than two after https:.
_FORGIVEN = re.compile(r"http:/*+|https://++|//", re.IGNORECASE)
_HOST = re.compile(r"(?:[\w-]++\.)++[\w-]++(?=(?::\d+)?(?:[/?#]|$))")
# With no scheme or path, `notes.md` and `setup.py` are files, though their endings are countries too.
_PLAINLY_A_SITE = re.compile(r"www\..*|.*\.(?:com|org|net|com?\.\w\w)", re.IGNORECASE)
_SOUND_START = re.compile(r"https?://[\w-]++\.|/(?!/)|#")
_IN_INCHES = re.compile(rf"[?&]([\w-]++)=[^&#]*\d{_DOUBLE_QUOTE}$", re.IGNORECASE)
_NAMES_A_SIZE = re.compile(r"size|attribute|width|height|length|diameter")
_LONGEST_CLOSING, _LONGEST_SEARCH = 80, 200


@lru_cache(maxsize=RECENT_URLS)  # menus repeat on every page
def corrected(href: str) -> str | None:
    """The web address that a mistyped href was meant to be. None if it is sound, or past guessing."""
    written = as_written(href)
    if len(written) > MAX_URL_LENGTH:
        return None
    meant = _without_stray_ending(written)
    if not _SOUND_START.match(meant) and (mended := _with_sound_start(meant)):
        meant = _without_stray_ending(mended)
    return meant if meant != written and is_web(meant) and host_of(meant) else None


def _without_stray_ending(url: str) -> str:
    half = len(url) // 2
    if url[half : half + 4] == "http" and url[:half] == url[half:] and "?" not in url:
        return url[:half]  # pasted twice
    if _ends_in_inches(url):
        return url
    # A search for a phrase ends in a quote too, which then has its partner.
    last = url[-9:]
    if (quote := _QUOTE.search(last)) and quote.end() == len(last) and len(_QUOTE.findall(url)) == 1:
        return url[: -len(quote[0])].rstrip()
    return url


def _ends_in_inches(url: str) -> bool:
    """In a search or a choice of size. A tag that ends in -20" has a stray quote."""
    size = _IN_INCHES.search(url, max(0, len(url) - _LONGEST_SEARCH))
    name = size[1].lower() if size else ""
    return name in SEARCH_KEYS or bool(_NAMES_A_SIZE.search(name))


def _with_sound_start(written: str) -> str | None:
    position, is_wrapped, schemes = 0, False, []
    while True:
        if opening := _OPENING.match(written, position):
            position, is_wrapped = opening.end(), True
        if not (scheme := _SCHEME.match(written, position)):
            break
        position = scheme.end()
        schemes.append(scheme[0])
    rest = written[position:]
    if is_wrapped and (closing := _CLOSING.search(rest, max(0, len(rest) - _LONGEST_CLOSING))):
        rest = rest[: closing.start()]
    if not (host := _HOST.match(rest)):
        return None
    if len(schemes) == 1 and not is_wrapped and _FORGIVEN.fullmatch(schemes[0]):
        return None
    if not schemes:
        has_path = rest[host.end() :].startswith("/")
        if not (has_path or _PLAINLY_A_SITE.fullmatch(host[0])) or not is_public_name(host[0]):
            return None
    return ("http://" if schemes and schemes[-1].lower() == "http://" else "https://") + rest
