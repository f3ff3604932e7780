"""A site's settings."""

from typing import Any

from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from brokenly.model.errors import InvalidInput
from brokenly.model.options import ScanOptions
from brokenly.model.schedule import DigestFrequency, Interval
from brokenly.model.site_kinds import Feature, SiteKind
from brokenly.rules.secret_headers import headers_in
from brokenly.rules.wordpress.addresses import profile_page
from brokenly.service.actions import secret_headers, subscribers, wordpress
from brokenly.service.actions import sites as service
from brokenly.service.actions.traffic import matches_in
from brokenly.service.notifications import digests
from brokenly.service.notifications.outbox import HOOKS, send_test
from brokenly.store.notifications.subscribers import list_recipients
from brokenly.store.tables.mail import Channel
from brokenly.store.tables.sites import Site
from brokenly.store.traffic import summary
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.routing import SiteHandler, get, on_site, post
from brokenly.web.framework.sections import SettingsSection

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
_NEEDS = {"wordpress": Feature.WORDPRESS, "traffic": Feature.PAGE_VIEWS, "headers": Feature.CRAWLING}
_LINES = ("include", "exclude", "patterns")
# Mail is styled inline. The sandbox keeps it from everything else.
_MAIL_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"


def _options(_: PageRequest, site: Site) -> dict[str, Any]:
    return {"options": site.scan_options, "fields": ScanOptions.model_fields}


def _traffic(visit: PageRequest, site: Site) -> dict[str, Any]:
    known = summary(visit.db, site.id)
    return {"traffic": known, "matches": matches_in(known)}


def _alerts(visit: PageRequest, site: Site) -> dict[str, Any]:
    return {"alerts": subscribers.alert_choices(visit.db, visit.settings, site.id)}


SECTIONS = [
    SettingsSection(
        "list", "A newer list", "It replaces this one, and links that you mended count as fixed."
    ),
    SettingsSection(
        "schedule", "Schedule", "How often the site is scanned.", lambda *_: {"intervals": Interval}
    ),
    SettingsSection(
        "recipients",
        "Recipients",
        "Who gets the digest, and an alert when a link breaks.",
        lambda visit, site: {"recipients": list_recipients(visit.db, site.id)},
    ),
    SettingsSection(
        "alerts",
        "Alerts",
        "What else is worth an alert, and where else it goes.",
        _alerts,
    ),
    SettingsSection(
        "wordpress",
        "WordPress",
        "Lets you fix links from here, with a preview and undo.",
        lambda visit, site: {
            "connection": wordpress.connection(visit.db, visit.settings, site),
            "profile": profile_page(site.url),
        },
    ),
    SettingsSection("traffic", "Traffic", "Page views put the costliest problem on top.", _traffic),
    SettingsSection("share", "Share link", "A read-only status page for a client, with no sign-in."),
    SettingsSection("paths", "Paths and patterns", "What is read, and which links are yours.", _options),
    SettingsSection("scanning", "Scanning", "How links are found and checked.", _options),
    SettingsSection(
        "headers",
        "Secret headers",
        "A key that takes Brokenly through your site's own firewall.",
        lambda visit, site: {"saved": secret_headers.saved_headers(visit.db, visit.settings, site)},
    ),
    SettingsSection("delete", "Delete this site", "Removes its links, history and recipients for good."),
]


def _applies(key: str, site: Site) -> bool:
    if key == "list":
        return site.kind is SiteKind.LIST and not site.path
    if key in ("paths", "scanning"):
        return not site.path
    return key not in _NEEDS or site.kind.has(_NEEDS[key])


def settings_page(visit: PageRequest, site: Site) -> Response:
    sections = [(section, section.load(visit, site)) for section in SECTIONS if _applies(section.key, site)]
    return visit.render("site_settings.html", site=site, sections=sections)


def saved(visit: PageRequest, section: str, flash: str = "Saved.") -> Response:
    return visit.back(f"{visit.base}/settings#{section}", flash)


def action(path: str, handler: SiteHandler) -> Route:
    return post("/sites/{site}/settings/" + path, on_site(handler), again=on_site(settings_page))


def _chosen_interval(visit: PageRequest, site: Site) -> Interval | None:
    """The button in a paused site's banner has no menu beside it."""
    return visit.field_choice("interval", Interval) if "interval" in visit.form else site.interval


def save_schedule(visit: PageRequest, site: Site) -> Response:
    interval = visit.field_choice("interval", Interval)
    service.set_schedule(visit.db, site, interval, paused=site.paused and interval is not None)
    if site.paused and not interval:
        return saved(visit, "schedule", "Saved. The pause has ended too, so mail is sent again.")
    return saved(visit, "schedule")


def pause(visit: PageRequest, site: Site) -> Response:
    service.set_schedule(visit.db, site, _chosen_interval(visit, site), paused=True)
    return saved(visit, "schedule", "Paused. Nothing is sent, and no scan starts unless you ask for one.")


def resume(visit: PageRequest, site: Site) -> Response:
    service.set_schedule(visit.db, site, _chosen_interval(visit, site), paused=False)
    return saved(visit, "schedule", "Resumed.")


def save_paths(visit: PageRequest, site: Site) -> Response:
    lines = {name: [line for line in visit.field(name).splitlines() if line.strip()] for name in _LINES}
    service.set_options(visit.db, site, lines)
    return saved(visit, "paths", "Saved. It applies from the next scan.")


def save_scanning(visit: PageRequest, site: Site) -> Response:
    changes: dict[str, Any] = {name: name in visit.form for name in _SWITCHES}
    changes |= {name: visit.field(name).strip() or ScanOptions.model_fields[name].default for name in _VALUES}
    changes["sections"] = visit.form.getlist("sections")
    if changes["all_links"] and not changes["sections"]:
        raise InvalidInput("Choose at least one part of the page to take ordinary links from.", "sections")
    service.set_options(visit.db, site, changes)
    return saved(visit, "scanning", "Saved. It applies from the next scan.")


def save_recipient(visit: PageRequest, site: Site) -> Response:
    digest = visit.field_choice("digest", DigestFrequency) or DigestFrequency.WEEKLY
    zone = visit.field("timezone").strip() or None
    subscribers.add_recipient(visit.db, site, visit.field("address"), zone, digest, "alerts" in visit.form)
    return saved(visit, "recipients")


def remove_recipient(visit: PageRequest, site: Site) -> Response:
    subscribers.remove_recipient(visit.db, site, visit.number("recipient"))
    return saved(visit, "recipients", "Removed.")


def save_alerts(visit: PageRequest, site: Site) -> Response:
    events = ("on_recovery" in visit.form, "on_move" in visit.form)
    # An address that could not be shown has not been cleared by the user.
    unshown = subscribers.alert_choices(visit.db, visit.settings, site.id).unreadable
    typed = {hook: url for hook in HOOKS if (url := visit.field(f"{hook}_url")) or hook not in unshown}
    subscribers.set_alert_settings(visit.db, visit.settings, site, *events, typed)
    if channel := visit.field_choice("test", Channel):
        send_test(visit.db, visit.settings, site, channel)
        return saved(visit, "alerts", "Saved, and the test was delivered.")
    return saved(visit, "alerts")


def save_headers(visit: PageRequest, site: Site) -> Response:
    secret_headers.set_headers(visit.db, visit.settings, site, headers_in(visit.field("headers")))
    return saved(visit, "headers", "Saved. They are sent from the next scan.")


def clear_headers(visit: PageRequest, site: Site) -> Response:
    secret_headers.clear_headers(visit.db, site)
    return saved(visit, "headers", "The headers have been deleted.")


def share(visit: PageRequest, site: Site) -> Response:
    service.share(visit.db, site)
    return saved(visit, "share", "Anyone who has the link can now see this site's status.")


def unshare(visit: PageRequest, site: Site) -> Response:
    service.unshare(visit.db, site)
    return saved(visit, "share", "Revoked. The link no longer works.")


def delete(visit: PageRequest, site: Site) -> Response:
    if visit.field("confirmation").strip().lower() not in (site.domain.lower(), site.name.lower()):
        raise InvalidInput(f"Type {site.name} to confirm.", "confirmation")
    deleted, problem = f"{site.name} has been deleted.", service.delete_site(visit.db, visit.settings, site)
    return visit.redirect("/", f"!{deleted} {problem}" if problem else deleted)


def digest_preview(visit: PageRequest, site: Site) -> Response:
    email = digests.preview(visit.db, visit.settings, site)
    return HTMLResponse(email.html, headers={"content-security-policy": _MAIL_POLICY})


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
    action("headers", save_headers),
    action("headers/clear", clear_headers),
    action("share", share),
    action("share/revoke", unshare),
    action("delete", delete),
]
