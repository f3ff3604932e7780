"""Which guesses at an unknown redirector are worth a request, by what its host has shown so far.

That memory is the site's own links, so it lasts from scan to scan and goes when they do.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from brokenly.model.findings import DueLink
from brokenly.model.links import LinkKind
from brokenly.rules.affiliate.classifier import TABLE_ONLY
from brokenly.rules.affiliate.outside import looks_like_a_redirector
from brokenly.rules.urls.urls import host_of

TRIES_PER_HOST = 3


class Guess(NamedTuple):
    link: DueLink
    is_due: bool  # never resolved, or found ordinary long ago


def is_a_guess(link: DueLink) -> bool:
    """Whether its look is the only reason to ask for an outside link."""
    if link.sponsored or link.checkable:
        return False
    return looks_like_a_redirector(link.url) and not TABLE_ONLY.classify(link.url)


def worth_resolving(guesses: Iterable[Guess], tries: int = TRIES_PER_HOST) -> Iterator[DueLink]:
    """All that are due on a host that has paid off. Of another, a few, the untried first."""
    by_host = defaultdict(list)
    for guess in guesses:
        by_host[host_of(guess.link.url)].append(guess)
    for of_host in by_host.values():
        due = [guess.link for guess in of_host if guess.is_due]
        if any(guess.link.kind is LinkKind.AFFILIATE for guess in of_host):
            yield from (replace(link, proven=True) for link in due)
        else:
            due.sort(key=lambda link: link.kind is not LinkKind.CANDIDATE)
            yield from due[: max(0, tries - (len(of_host) - len(due)))]
