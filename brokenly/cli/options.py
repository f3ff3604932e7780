"""Options that several commands take. One left out is None, and the site's own setting holds."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Annotated, Any

from typer import Argument, Context, Option

from brokenly.model.errors import InvalidInput
from brokenly.model.jobs import Clicks
from brokenly.model.links import Section


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"


class ReportFormat(StrEnum):
    """For a whole site."""

    TEXT = "text"
    JSON = "json"
    CSV = "csv"
    JUNIT = "junit"
    GITHUB = "github"


class PlainFormat(StrEnum):
    """For a result that is no table."""

    TEXT = "text"
    JSON = "json"


SiteName = Annotated[
    str, Argument(metavar="SITE", help="A domain, a URL, a YouTube channel, or a path to a folder or a list.")
]
AccountName = Annotated[str | None, Option("--account", metavar="NAME", help="[default: default]")]
_FORMAT = Option("--format", case_sensitive=False, help="How to print the result.")
OutputFormat = Annotated[Format, _FORMAT]
AnyReportFormat = Annotated[ReportFormat, _FORMAT]
TextOrJson = Annotated[PlainFormat, _FORMAT]
AllowPrivate = Annotated[bool, Option("--allow-private", help="Let requests reach private addresses.")]

UseSitemap = Annotated[bool | None, Option("--sitemap/--no-sitemap", help="Find pages through sitemaps.")]
FindLinks = Annotated[bool | None, Option(help="Also follow links between the site's pages.")]
MaxPages = Annotated[int | None, Option(metavar="N", help="Crawl N pages at most. [default: 0, no limit]")]
Concurrency = Annotated[int | None, Option(metavar="N", help="Pages at once, 1 to 100. [default: 20]")]
Include = Annotated[list[str] | None, Option(metavar="PATH", help="Crawl only this path. Repeatable.")]
Exclude = Annotated[list[str] | None, Option(metavar="PATH", help="Never crawl this path. Repeatable.")]
Patterns = Annotated[
    list[str] | None,
    Option("--pattern", metavar="PATTERN", help="Your own affiliate domain or path. Repeatable."),
]
ClickMode = Annotated[
    Clicks | None,
    Option(case_sensitive=False, help="Which network links to follow through. [default: sampled]"),
]
MaxChecks = Annotated[
    int | None, Option(metavar="N", help="Check only the N links that have waited longest.")
]
PerHost = Annotated[
    int | None, Option(metavar="N", help="Requests at once to any host. [default: 4; Amazon 2]")
]
HostDelay = Annotated[
    float | None, Option(metavar="SECONDS", help="Time between requests to a host. [default: 0.25; Amazon 1]")
]
Connections = Annotated[int | None, Option(metavar="N", help="Requests at once, in all. [default: 100]")]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="Deadline for each request. [default: 30]")]
AllLinks = Annotated[bool | None, Option(help="Also check ordinary internal and external links.")]
Sections = Annotated[
    list[Section] | None,
    Option("--section", case_sensitive=False, help="Take ordinary links only from here. Repeatable."),
]
CrawlErrorPages = Annotated[bool | None, Option(help="Read links on error pages too.")]
WarmCache = Annotated[bool | None, Option(help="Ask again for pages that missed the CDN's cache.")]


def given_options(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The scan options among a command's arguments."""
    from brokenly.model.options import ScanOptions

    return {name: arguments[name] for name in ScanOptions.model_fields if arguments.get(name) is not None}


def defaults_of(flags: Iterable[str], context: Context) -> dict[str, Any]:
    """The defaults of the scan options that the command has under these flags."""
    from brokenly.model.options import ScanOptions

    fields = ScanOptions.model_fields
    names = {one.opts[0].lstrip("-"): one.name for one in context.command.params if one.name in fields}
    try:
        chosen = [str(names[flag.lstrip("-").replace("_", "-")]) for flag in flags]
    except KeyError:
        raise InvalidInput(f"--reset takes one of: {', '.join(names)}.") from None
    return {name: fields[name].default for name in chosen}
