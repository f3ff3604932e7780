"""Gives a site its page views. It has one source at a time: a file, or Google Analytics."""

from typing import NamedTuple

from brokenly.model.site_kinds import Feature
from brokenly.pipeline.traffic import fetch_views, refresh_views
from brokenly.report.wording import counted
from brokenly.rules.traffic.columns import NamedColumns
from brokenly.rules.traffic.files import read_export
from brokenly.rules.traffic.ga4 import parse_key, parse_property
from brokenly.service.actions.fetching import with_fetcher
from brokenly.settings import Settings
from brokenly.store import traffic
from brokenly.store.accounts.credentials import forget_secret, save_secret
from brokenly.store.database import Database
from brokenly.store.sites import require
from brokenly.store.tables.credentials import SiteSecret
from brokenly.store.tables.sites import Site
from brokenly.store.tables.traffic import Traffic
from brokenly.store.traffic import TrafficSummary


class Imported(NamedTuple):
    summary: TrafficSummary
    notes: list[str]

    @property
    def message(self) -> str:
        return " ".join([matches_in(self.summary), *self.notes])


def import_file(db: Database, site: Site, content: bytes, wanted: NamedColumns) -> Imported:
    require(site, Feature.PAGE_VIEWS)
    tally, column, notes = read_export(content, traffic.own_hosts(db, site), wanted)
    traffic.check_matches(db, site, tally)
    before = traffic.get_traffic(db, site.id)
    source = f"A file, column “{column}”"
    traffic.replace_views(db, Traffic(site_id=site.id, source=source, rows=tally.rows), tally)
    if before and before.ga4_property:
        forget_secret(db, site.account_id, SiteSecret.GA4.of(site.id))
        notes = ["Google Analytics is disconnected, as it would overwrite the file's views.", *notes]
    return Imported(traffic.summary(db, site.id), notes)


def connect_ga4(
    db: Database, settings: Settings, site: Site, typed_property: str, key_file: bytes
) -> Imported:
    """The key is kept only once it has brought views."""
    require(site, Feature.PAGE_VIEWS)
    property_id, key = parse_property(typed_property), parse_key(key_file)
    source, tally = with_fetcher(settings, lambda fetcher: fetch_views(db, site, fetcher, key, property_id))
    save_secret(db, settings, site.account_id, SiteSecret.GA4.of(site.id), key.model_dump_json())
    traffic.replace_views(db, source, tally)
    return Imported(traffic.summary(db, site.id), [])


def refresh_ga4(db: Database, settings: Settings, site: Site) -> Imported:
    with_fetcher(settings, lambda fetcher: refresh_views(db, settings, site, fetcher))
    return Imported(traffic.summary(db, site.id), [])


def clear(db: Database, site: Site) -> None:
    require(site, Feature.PAGE_VIEWS)
    traffic.clear_views(db, site.id)
    forget_secret(db, site.account_id, SiteSecret.GA4.of(site.id))


def matches_in(summary: TrafficSummary) -> str:
    if not summary.source:
        return "No page views yet, so problems are ranked by how many posts hold them."
    rows, elsewhere = counted(summary.rows, "row"), summary.other_host_rows
    others = f" Left out: {counted(elsewhere, 'row')} of other hosts." if elsewhere else ""
    if not summary.pages:
        return f"Read {rows}. They will be matched to pages at the first scan.{others}"
    pages = f"{summary.matched_pages:,} of {counted(summary.pages, 'page')}"
    return f"Matched {summary.matched_rows:,} of {rows}: {counted(summary.views, 'view')} on {pages}.{others}"
