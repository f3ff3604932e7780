"""One click for each programme: one of its links goes through the network, and vouches for the rest."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(slots=True)
class Sample:
    taken: asyncio.Event = field(default_factory=asyncio.Event)
    arrived: bool = False


# Starts a link's check, given its programme's sample and whether this link is to be it.
Start = Callable[[Sample, bool], None]


class Programmes:
    def __init__(self, turns: Mapping[str, datetime | None]) -> None:
        """`turns` holds when each programme's least recently followed link was followed."""
        self._turns = turns
        self._samples: dict[str, Sample] = {}
        self._waiting: dict[str, list[tuple[datetime, Start]]] = {}

    def vouch_for(self, programme: str) -> None:
        sample = self._samples[programme] = Sample(arrived=True)
        sample.taken.set()

    def join(self, programme: str, clicked_at: datetime | None, start: Start) -> None:
        if sample := self._samples.get(programme):
            start(sample, False)
            return
        self._waiting.setdefault(programme, []).append((clicked_at or _NEVER, start))
        if (clicked_at or _NEVER) <= (self._turns.get(programme) or _NEVER):
            self._release(programme)

    def release_all(self) -> None:
        """No more links are coming, so the next in turn of those that came is followed."""
        for programme in list(self._waiting):
            self._release(programme)

    def _release(self, programme: str) -> None:
        sample = self._samples[programme] = Sample()
        for place, (_, start) in enumerate(sorted(self._waiting.pop(programme), key=lambda entry: entry[0])):
            start(sample, place == 0)
