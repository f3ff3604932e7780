"""A site's settings."""

from typing import Any

from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from brokenly.model.errors import InvalidInput
from brokenly.model.options import ScanOptions
from brokenly.model.schedule import DigestFrequency, Interval
from brokenly.service import digests, listeners
from brokenly.service import sites as service
from brokenly.service.traffic import matches_in
from brokenly.store import sites
from brokenly.store.listeners import alert_settings, list_recipients
from brokenly.store.tables.sites import Site
from brokenly.store.traffic import summary
from brokenly.web.routing import SiteHandler, get, on_site, post
from brokenly.web.sections import Section
from brokenly.web.visit import Visit

_SWITCHES = ("use_sitemap", "find_links", "all_links", "crawl_error_pages", "warm_cache")
_VALUES = (
    "clicks",
    "max_pages",
    "max_checks",
    "concurrency",
    "per_host",
    "host_delay",
    "connections",
    "timeout",
)
_LINES = ("include", "exclude", "patterns")
# Mail is styled inline. The sandbox keeps it from everything else.
_MAIL_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"


def _options(_: Visit, site: Site) -> dict[str, Any]:
    return {"options": site.scan_options, "fields": ScanOptions.model_fields}


def _traffic(visit: Visit, site: Site) -> dict[str, Any]:
    known = summary(visit.db, site.id)
    return {"traffic": known, "matches": matches_in(known)}


SECTIONS = [
    Section("schedule", "Schedule", "How often the site is scanned.", lambda *_: {"intervals": Interval}),
    Section(
        "recipients",
        "Recipients",
        "Who gets the digest, and an alert when a link breaks.",
        lambda visit, site: {"recipients": list_recipients(visit.db, site.id)},
    ),
    Section(
        "alerts",
        "Alerts",
        "What else is worth an alert, and where else it goes.",
        lambda visit, site: {"alerts": alert_settings(visit.db, site.id)},
    ),
    Section("traffic", "Traffic", "Page views put the costliest problem on top.", _traffic),
    Section("share", "Share link", "A read-only status page for a client, with no sign-in."),
    Section("paths", "Paths and patterns", "Which pages are read, and which links are yours.", _options),
    Section("scanning", "Scanning", "How pages are found and links are checked.", _options),
    Section("delete", "Delete this site", "Removes its links, history and recipients for good."),
]


def settings_page(visit: Visit, site: Site) -> Response:
    sections = [(section, section.load(visit, site)) for section in SECTIONS]
    return visit.render("site_settings.html", site=site, sections=sections)


def saved(visit: Visit, section: str, flash: str = "Saved.") -> Response:
    return visit.back(f"{visit.base}/settings#{section}", flash)


def action(path: str, handler: SiteHandler) -> Route:
    return post("/sites/{site}/settings/" + path, on_site(handler), again=on_site(settings_page))


def save_schedule(visit: Visit, site: Site) -> Response:
    interval = visit.field_choice("interval", Interval)
    service.set_schedule(visit.db, site, interval, paused=site.paused and interval is not None)
    return saved(visit, "schedule")


def pause(visit: Visit, site: Site) -> Response:
    service.set_schedule(visit.db, site, site.interval, paused=True)
    return saved(visit, "schedule", "Paused. No scan starts until you resume or ask for one.")


def resume(visit: Visit, site: Site) -> Response:
    service.set_schedule(visit.db, site, site.interval, paused=False)
    return saved(visit, "schedule", "Resumed.")


def save_paths(visit: Visit, site: Site) -> Response:
    lines = {name: [line for line in visit.field(name).splitlines() if line.strip()] for name in _LINES}
    service.set_options(visit.db, site, lines)
    return saved(visit, "paths", "Saved. It applies from the next scan.")


def save_scanning(visit: Visit, site: Site) -> Response:
    changes: dict[str, Any] = {name: name in visit.form for name in _SWITCHES}
    changes |= {name: visit.field(name).strip() or ScanOptions.model_fields[name].default for name in _VALUES}
    changes["sections"] = visit.form.getlist("sections")
    if changes["all_links"] and not changes["sections"]:
        raise InvalidInput("Choose at least one part of the page to take ordinary links from.", "sections")
    service.set_options(visit.db, site, changes)
    return saved(visit, "scanning", "Saved. It applies from the next scan.")


def save_recipient(visit: Visit, site: Site) -> Response:
    digest = visit.field_choice("digest", DigestFrequency) or DigestFrequency.WEEKLY
    zone = visit.field("timezone").strip() or None
    listeners.add_recipient(visit.db, site, visit.field("address"), zone, digest, "alerts" in visit.form)
    return saved(visit, "recipients")


def remove_recipient(visit: Visit, site: Site) -> Response:
    listeners.remove_recipient(visit.db, site, visit.number("recipient"))
    return saved(visit, "recipients", "Removed.")


def save_alerts(visit: Visit, site: Site) -> Response:
    events = ("on_recovery" in visit.form, "on_move" in visit.form)
    listeners.set_alert_settings(
        visit.db, site, *events, visit.field("webhook_url"), visit.field("slack_url")
    )
    return saved(visit, "alerts")


def share(visit: Visit, site: Site) -> Response:
    service.share(visit.db, site)
    return saved(visit, "share", "Anyone who has the link can now see this site's status.")


def unshare(visit: Visit, site: Site) -> Response:
    service.unshare(visit.db, site)
    return saved(visit, "share", "Revoked. The link no longer works.")


def delete(visit: Visit, site: Site) -> Response:
    if visit.field("confirmation").strip().lower() != site.domain:
        raise InvalidInput(f"Type {site.domain} to confirm.", "confirmation")
    sites.delete_site(visit.db, site.id)
    return visit.redirect("/", f"{site.domain} has been deleted.")


def digest_preview(visit: Visit, site: Site) -> Response:
    letter = digests.preview(visit.db, visit.settings, site)
    return HTMLResponse(letter.html, headers={"content-security-policy": _MAIL_POLICY})


ROUTES = [
    get("/sites/{site}/settings", on_site(settings_page)),
    get("/sites/{site}/digest", on_site(digest_preview)),
    action("schedule", save_schedule),
    action("schedule/pause", pause),
    action("schedule/resume", resume),
    action("paths", save_paths),
    action("scanning", save_scanning),
    action("recipients", save_recipient),
    action("recipients/{recipient}/remove", remove_recipient),
    action("alerts", save_alerts),
    action("share", share),
    action("share/revoke", unshare),
    action("delete", delete),
]
