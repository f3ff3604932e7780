"""Addresses that are written out in running text."""

import re

# Letters of any script may be in an address. Emoji, curly quotes and wide punctuation end it.
_PLAIN = r"[\w!#$%&'*+,./:;=?@^|~-]"
_NEXT = rf"(?![,;|](?i:https?)://){_PLAIN}"  # a second address may follow with no space
ADDRESS = re.compile(
    rf"(?<![A-Za-z0-9/])(?i:https?)://(?:{_NEXT}|\({_PLAIN}*+\)|\[\[{_PLAIN}*+\]\]|\[(?:\w*\](?=[=\[])))++"
)
_SENTENCE_MARKS = ".,;:!?'*"
LONGEST_LABEL = 200
_AROUND_A_LABEL = re.compile(r"^[\W_]+|(?<=[\w)])[^\w)%+!?'\"”’]+$")


def without_punctuation(address: str) -> str:
    return address.rstrip(_SENTENCE_MARKS)


def split_at_addresses(text: str) -> tuple[list[str], list[str]]:
    """The words before, between and after the addresses, and those addresses."""
    words, addresses, position = [], [], 0
    for found in ADDRESS.finditer(text):
        if not (address := without_punctuation(found[0])).endswith("://"):
            words.append(text[position : found.start()])
            addresses.append(address)
            position = found.start() + len(address)
    return [*words, text[position:]], addresses


def label_of(words: str) -> str:
    """Less the bullets, arrows and emoji that point at an address."""
    return _AROUND_A_LABEL.sub("", " ".join(words.split())[:LONGEST_LABEL])


def whole_in_prose(url: str) -> str:
    """The same address, spelt so that a reader of running text takes all of it."""
    if not ADDRESS.fullmatch(url):
        url = url.replace("(", "%28").replace(")", "%29")
    url = url.removesuffix("?")
    return url if url[-1] not in _SENTENCE_MARKS else f"{url[:-1]}%{ord(url[-1]):02X}"
