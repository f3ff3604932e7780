"""What Amazon's answers say of a credential."""

from datetime import datetime
from typing import NamedTuple

from brokenly.rules.amazon.api import Unsettled, cause_in_words

_OF_ONE_STORE = (Unsettled.DENIED, Unsettled.BAD_TAG)


class Outcome(NamedTuple):
    trouble: Unsettled | None  # None: Amazon accepted it
    store: str
    at: datetime

    @property
    def code(self) -> str:
        return self.trouble or "accepted"

    @property
    def message(self) -> str:
        if self.trouble is Unsettled.BAD_TAG:
            return f"Amazon's API did not accept a site's tag for {self.store}."
        return cause_in_words(self.trouble, self.store) if self.trouble else "Amazon accepted it."


def outcome_after(earlier: Outcome | None, call: Outcome) -> Outcome:
    """Within one job. One store's trouble does not undo that the credential serves another."""
    if call.trouble is Unsettled.NONE_FOUND:  # that is an answer about products
        return call._replace(trouble=None)
    return earlier if earlier and not earlier.trouble and call.trouble in _OF_ONE_STORE else call
