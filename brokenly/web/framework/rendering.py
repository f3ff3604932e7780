"""What the pages' templates may use."""

from datetime import UTC, datetime
from hashlib import sha256
from urllib.parse import unquote
from zoneinfo import ZoneInfo

import jinja2
from jinja2.runtime import Context
from markupsafe import Markup

from brokenly.model.jobs import JobKind
from brokenly.model.site_kinds import Feature
from brokenly.model.verdict import PROBLEMS, Status, problems_in
from brokenly.report.records import (
    as_published,
    attempt_error,
    is_cloak,
    is_snoozed,
    last_known,
    leads_to,
    message_of,
    name_of,
)
from brokenly.report.templating import TEMPLATES, environment
from brokenly.report.wording import duration
from brokenly.rules.affiliate.audit import WARNING_TEXT, warning_advice
from brokenly.rules.affiliate.networks import network_name
from brokenly.rules.urls import urls
from brokenly.rules.urls.display import readable, readable_host
from brokenly.service.addresses import share_path, unsubscribe_path
from brokenly.store.queries.overview import unverified_in
from brokenly.store.tables.links import LinkRow
from brokenly.store.tables.sites import Site
from brokenly.web.framework.labels import LABELS, labelled

STATIC = TEMPLATES / "static"
_JOB_KINDS = {
    JobKind.SCAN: "Scan",
    JobKind.CARRY_OVER: "Carried-over checks",
    JobKind.SUGGEST: "Search for replacements",
    JobKind.RECHECK: "Recheck",
    JobKind.RESCAN_POST: "Rescan",
    JobKind.PREVIEW_EDITS: "Preview of edits",
    JobKind.APPLY_EDITS: "Edits",
    JobKind.UNDO_EDITS: "Undoing edits",
}
_LONGEST_SHOWN = 300


def web_environment() -> jinja2.Environment:
    made = environment()
    made.auto_reload = False
    filters = (
        number,
        when,
        ago,
        short_url,
        post_path,
        file_size,
        network_name,
        problems_in,
        unverified_in,
        verbatim,
    )
    made.filters.update({helper.__name__: helper for helper in filters})
    made.filters.update(labelled=labelled, readable_host=readable_host)
    made.tests["web_url"] = urls.is_web
    functions = (
        as_published,
        attempt_error,
        is_cloak,
        leads_to,
        name_of,
        warning_advice,
        is_snoozed,
        last_known,
        offers,
        share_path,
        unsubscribe_path,
    )
    made.globals.update({helper.__name__: helper for helper in functions})
    made.globals.update(
        message_of=_message_for_visitor,
        Status=Status,
        LABELS=LABELS,
        Feature=Feature,
        PROBLEMS=PROBLEMS,
        WARNING_TEXT=WARNING_TEXT,
        JOB_KINDS=_JOB_KINDS,
        ASSETS=sha256(b"".join(path.read_bytes() for path in sorted(STATIC.iterdir()))).hexdigest()[:10],
    )
    return made


def offers(site: Site, feature: str) -> bool:
    """Whether the web shows a feature. It offers none that would read or write the server's files."""
    return site.kind.has(Feature[feature]) and not site.path


def number(value: int) -> str:
    return f"{value:,}"


@jinja2.pass_context
def when(context: Context, moment: datetime, pattern: str = "%-d %b %Y, %H:%M %Z") -> str:
    return moment.astimezone(ZoneInfo(context["zone"])).strftime(pattern)


@jinja2.pass_context
def ago(context: Context, moment: datetime) -> Markup:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    if seconds < 0:
        words = f"in {duration(-seconds * 1.01)}"  # so that a week from now is not "in 6 days"
    else:
        words = "just now" if seconds < 60 else f"{duration(seconds)} ago"
    tag = Markup('<time datetime="{}" title="{}">{}</time>')
    return tag.format(moment.isoformat(timespec="seconds"), when(context, moment), words)


@jinja2.pass_context
def _message_for_visitor(context: Context, link: LinkRow) -> str:
    return message_of(link, context["visit"].shared)


def verbatim(text: str) -> Markup:
    """For a textarea whose text is to be copied, line breaks and all."""
    return Markup.escape(text)


def short_url(url: str) -> str:
    return readable(url[:_LONGEST_SHOWN])


def post_path(url: str) -> str:
    if not urls.is_web(url):  # a file or a list
        return url[:_LONGEST_SHOWN]
    return unquote(urls.after_origin(url)[:_LONGEST_SHOWN]) or "/"


def file_size(size: int) -> str:
    return f"{size} B" if size < 1000 else jinja2.filters.do_filesizeformat(size)
