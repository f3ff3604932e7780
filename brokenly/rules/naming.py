"""Naming a few of many things in a sentence."""

from collections.abc import Sequence


def first_few(names: Sequence[str], shown: int) -> str:
    more = len(names) - shown
    return ", ".join(names[:shown]) + (f" and {more:,} more" if more > 0 else "")
