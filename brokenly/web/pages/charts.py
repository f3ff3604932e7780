"""The geometry of the charts, in a box 100 wide and 100 high."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from brokenly.model.verdict import Status, problems_in
from brokenly.store.queries.overview import Counted, unverified_in

FEWEST_SLOTS = 12  # a lone bar would fill the chart


class Bar(NamedTuple):
    at: datetime
    problems: int
    unverified: int
    tracked: int
    healthy: int

    @property
    def unknown(self) -> int:
        """Links that may have a problem: those not verified, and those not checked yet."""
        return self.tracked - self.problems - self.healthy


class Chart(NamedTuple):
    bars: list[Bar]
    top: int  # the scale's end: round, and even so that its middle is whole
    slot: float


class Trend(NamedTuple):
    points: str
    change: int  # since the scan before
    knows_less: bool  # so a fall may be problems that have only gone out of sight


def chart_of(history: Sequence[Counted]) -> Chart:
    bars = _bars(history)
    most = max((bar.problems + bar.unverified for bar in bars), default=0)
    step = 2 * 10 ** max(0, len(str(most)) - 2)
    return Chart(bars, max(2, -(-most // step) * step), 100 / max(len(bars), FEWEST_SLOTS))


def trend_of(history: Sequence[Counted]) -> Trend | None:
    bars = _bars(history)
    values = [bar.problems for bar in bars]
    if len(values) < 2:
        return None
    step, middle = 100 / (len(values) - 1), (min(values) + max(values)) / 2
    span = max(max(values) - min(values), max(values) / 4, 1)  # a small wobble stays small
    points = " ".join(
        f"{i * step:.0f},{50 - 80 * (value - middle) / span:.0f}" for i, value in enumerate(values)
    )
    return Trend(points, values[-1] - values[-2], bars[-1].unknown > bars[-2].unknown)


def _bars(history: Sequence[Counted]) -> list[Bar]:
    return [
        Bar(
            at,
            problems_in(counts),
            unverified_in(counts),
            sum(counts.values()),
            counts.get(Status.HEALTHY, 0),
        )
        for at, counts in history
    ]
