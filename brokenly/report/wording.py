"""Counts, times and crawled text as people should read them."""

import re

from brokenly.model.errors import BrokenlyError, InvalidInput

_UNITS = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))
# Crawled text must not move the cursor, recolour the terminal or reverse what follows it.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SCHEME = re.compile(r"\bhttps?://(?:www\.)?|\bwww\.", re.IGNORECASE)
_LAST_DOT_OF_HOST = re.compile(r"(?<=\w)\.(?=[^\W\d_]{2,24}(?::\d+)?[/?])")


def printable(text: str) -> str:
    return text if text.isprintable() else _CONTROLS.sub(" ", text)


def inert(text: str) -> str:
    """With no address that a mail program or scanner would follow, since that could be an affiliate click."""
    return _LAST_DOT_OF_HOST.sub("[.]", _SCHEME.sub("", text))


def field_and_fault(error: BrokenlyError) -> tuple[str | None, str]:
    """Parts a message from the field's name that it may begin with, which is only the API's."""
    name, _, fault = str(error).partition(": ")
    if not isinstance(error, InvalidInput) or name != error.field:
        return None, str(error)
    if fault.startswith("String should match pattern"):  # the only one is that of a line of text
        return name, "control characters are not allowed."
    return name, re.sub(r"^(Input|String|Tuple) (?=should)| after validation", "", fault)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def time_left(seconds: int | None, may_grow: bool) -> str:
    """Empty if nothing useful can be said."""
    if seconds is None or (may_grow and seconds < 60):
        return ""
    if seconds < 60:
        return "under a minute"
    minutes = round(seconds / 60)
    amount = counted(minutes, "minute") if minutes < 120 else counted(round(minutes / 60), "hour")
    return f"{'at least' if may_grow else 'about'} {amount}"


def duration(seconds: float) -> str:
    for unit, size in _UNITS:
        if seconds >= size * (2 if unit in ("year", "month") else 1):
            return counted(int(seconds // size), unit)
    return "under a minute"
