"""`brokenly check` and `brokenly classify`, which take links rather than a site."""

import re
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brokenly.cli import options as o
from brokenly.cli.inputs import piped_text
from brokenly.cli.output import write_bytes, write_text
from brokenly.cli.session import run_async
from brokenly.model.errors import InvalidInput

if TYPE_CHECKING:
    from brokenly.model.findings import CheckResult

Urls = Annotated[
    list[str] | None,
    typer.Argument(metavar="[URL]...", help="With none, one a line is read from standard input."),
]
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(/|$))", re.IGNORECASE)


def check(
    urls: Urls = None,
    output: o.OutputFormat = o.Format.TEXT,
    patterns: o.Patterns = None,
    clicks: o.ClickMode = None,
    per_host: o.PerHost = None,
    host_delay: o.HostDelay = None,
    connections: o.Connections = None,
    timeout: o.Timeout = None,
    allow_private: o.AllowPrivate = False,
) -> None:
    """Check single links, and show their hops.

    Nothing is stored or charged to a plan. Exits with 1 if a link has a problem.
    """
    overrides = o.given_options(locals())
    from brokenly.net.http.guard import Guard
    from brokenly.pipeline.checking.single_links import check_links
    from brokenly.report.tabular import records_as
    from brokenly.rules.options import merged_options
    from brokenly.rules.urls.urls import requestable
    from brokenly.settings import read_settings

    options, settings, typed = merged_options({}, overrides), read_settings(), _given(urls)
    if not typed:
        raise InvalidInput("No link was given. Name some, or pass one a line on standard input.")
    addresses = [_with_scheme(url) for url in typed]
    trusted = filter(None, map(requestable, addresses if urls else []))
    guard = Guard(trusted, allow_private or settings.allow_private)
    checked = list(zip(typed, run_async(check_links(addresses, options, guard, settings)), strict=True))
    if output is o.Format.TEXT:
        from brokenly.report.verdict_text import verdict_text, warnings_text

        for url, (result, verdict) in checked:
            warnings = warnings_text(_warnings_of(result), result.facts.network if result.facts else None)
            write_text([*verdict_text(url, verdict, result.product), *warnings])
    else:
        records = [
            {
                "url": url,
                "network": result.facts and result.facts.network,
                "status": verdict.status,
                "reason": verdict.reason,
                "message": verdict.message,
                "http_status": verdict.http_status,
                "final_url": verdict.final_url,
                "notes": verdict.notes,
                "warnings": _warnings_of(result),
                "hops": verdict.hops,
                "product": result.product or None,
                "stock": verdict.stock,
            }
            for url, (result, verdict) in checked
        ]
        write_bytes(records_as(output, records))
    raise typer.Exit(int(any(verdict.status.is_problem for _, (_, verdict) in checked)))


def _warnings_of(result: "CheckResult") -> list[str]:
    """All that need no site. Whoever checks a link expects it to earn, so it should have a tag."""
    from brokenly.model.verdict import AuditWarning
    from brokenly.rules.affiliate.audit import id_warnings
    from brokenly.rules.affiliate.slips import hides_its_id

    found, facts = set(result.warnings or ()), result.facts
    if facts:
        found |= id_warnings(facts.network, facts.id_scope, facts.publisher_id, own_ids={})
    if hides_its_id(result.link.url) or (facts and facts.id_scope and not facts.publisher_id):
        found.add(AuditWarning.MISSING_TAG)
    return sorted(found)


def classify(urls: Urls = None, output: o.OutputFormat = o.Format.TEXT, patterns: o.Patterns = None) -> None:
    """Say which links are affiliate links, without making a request."""
    from brokenly.report.tabular import records_as
    from brokenly.rules.affiliate.classifier import Classifier

    classifier = Classifier(patterns or ())
    records = []
    for url in _given(urls):
        link = classifier.classify(_with_scheme(url))
        records.append(
            {
                "url": url,
                "affiliate": (None if link.is_doubtful else link.affiliate) if link else False,
                "network": link.network if link and not link.is_doubtful else None,
                "destination": link and link.destination,
                "publisher_id": link and link.publisher_id,
                "sub_ids": link.sub_ids if link else (),
            }
        )
    if output is o.Format.TEXT:
        write_bytes(_classified_line(record).encode() for record in records)
    else:
        write_bytes(records_as(output, records))


def _classified_line(record: dict[str, Any]) -> str:
    from brokenly.report.wording import printable
    from brokenly.rules.affiliate.networks import network_name

    kind = {True: network_name(record["network"]), None: "must be resolved", False: "not affiliate"}
    destination = f" -> {record['destination']}" if record["destination"] else ""
    return printable(f"{kind[record['affiliate']]:20}  {record['url']}{destination}") + "\n"


def _given(urls: list[str] | None) -> list[str]:
    if not urls and sys.stdin.isatty():
        print("Type one link a line, then Ctrl-D.", file=sys.stderr)
    lines = urls or re.split(r"[\r\n]", piped_text())
    return [url for line in lines if (url := line.strip().strip('"').encode(errors="replace").decode())]


def _with_scheme(url: str) -> str:
    return url if _HAS_SCHEME.match(url) else f"https://{url.removeprefix('//')}"
