"""One verdict for the terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from brokenly.model.trace import Hop, Via
from brokenly.model.verdict import AuditWarning, Status, Verdict
from brokenly.report.wording import printable
from brokenly.rules.affiliate.audit import WARNING_TEXT, warning_advice

_MARKS = {Status.HEALTHY: ("✓", "green"), Status.PENDING: ("·", "dim")}
_VIA = {Via.REFRESH: " (by refresh)", Via.SCRIPT: " (by script)"}
Lines = Iterator[RenderableType]


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def verdict_text(url: str, verdict: Verdict, product: str = "") -> Lines:
    yield Text.assemble(standing(verdict.status, verdict.stock_unstated), "  ", plain(url))
    if product:
        yield indented(plain(product, "bold"))
    yield from (indented(plain(sentence)) for sentence in (verdict.message, *verdict.notes))
    yield from _hops(verdict.hops)


def warnings_text(warnings: Iterable[str], network: str | None) -> Lines:
    for warning in map(AuditWarning, warnings):
        label = (f"! {WARNING_TEXT[warning].label}. ", "yellow")
        yield indented(Text.assemble(label, warning_advice(warning, network)))


def _hops(hops: Sequence[Hop]) -> Lines:
    for hop in hops:
        answer = str(hop.status or "no answer") if hop.requested else "not asked"
        yield plain(f"  {answer:>9}  {hop.url}{_VIA.get(hop.via, '')}", "dim")


def badge(status: Status, number: str = "") -> Text:
    mark, style = ("✗", "bold red") if status.is_problem else _MARKS.get(status, ("?", "yellow"))
    return Text(f"{mark} {number}{status.label}", style)


def standing(status: Status, stock_unstated: bool) -> Text:
    return Text.assemble(badge(status), (", stock unknown" if stock_unstated else "", "yellow"))


def indented(text: Text) -> Padding:
    return Padding(text, (0, 0, 0, 2), expand=False)
