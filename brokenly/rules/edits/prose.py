"""Addresses that are written out in running text."""

import re

# Letters of any script may be in an address. Emoji, curly quotes and wide punctuation end it.
_PLAIN = r"[\w!#$%&'*+,./:;=?@^|~-]"
ADDRESS = re.compile(
    rf"(?<![A-Za-z0-9/])(?i:https?)://(?:{_PLAIN}|\({_PLAIN}*+\)|\[\[{_PLAIN}*+\]\]|\[(?:\w*\](?=[=\[])))++"
)
_SENTENCE_MARKS = ".,;:!?'*"


def without_punctuation(address: str) -> str:
    return address.rstrip(_SENTENCE_MARKS)


def whole_in_prose(url: str) -> str:
    """The same address, spelt so that a reader of running text takes all of it."""
    if not ADDRESS.fullmatch(url):
        url = url.replace("(", "%28").replace(")", "%29")
    url = url.removesuffix("?")
    return url if url[-1] not in _SENTENCE_MARKS else f"{url[:-1]}%{ord(url[-1]):02X}"
