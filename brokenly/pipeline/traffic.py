"""Fetches a site's views from Google Analytics, and keeps them fresh for its scans."""

import asyncio
from datetime import UTC, datetime, timedelta

from brokenly.model.errors import BrokenlyError, Conflict
from brokenly.model.notices import NoticeCode
from brokenly.net.http.fetch import Fetcher
from brokenly.net.services import ga4
from brokenly.pipeline.run import Run
from brokenly.rules.tables.rows import is_address
from brokenly.rules.traffic.ga4 import ServiceAccount, parse_key
from brokenly.rules.traffic.paths import Tally
from brokenly.settings import Settings
from brokenly.store import traffic
from brokenly.store.accounts.credentials import read_secret
from brokenly.store.database import Database, StoreUnavailable
from brokenly.store.tables.credentials import SiteSecret
from brokenly.store.tables.sites import Site
from brokenly.store.tables.traffic import Traffic

FRESH_FOR = timedelta(days=1)


async def fetch_views(
    db: Database, site: Site, fetcher: Fetcher, key: ServiceAccount, property_id: str
) -> tuple[Traffic, Tally]:
    """Not yet stored."""
    tally = Tally(await asyncio.to_thread(traffic.own_hosts, db, site))
    async for host, path, views in ga4.page_views(fetcher, key, property_id):
        if is_address(path):
            tally.add(path, views, host)
            tally.first = tally.first or f"Property {property_id} has {(host + path)[:100]!r}"
    if not tally.rows:
        raise ga4.Ga4Failed(f"Property {property_id} has no page views in the last {ga4.DAYS} days.")
    await asyncio.to_thread(traffic.check_matches, db, site, tally)
    source = f"Google Analytics, {ga4.DAYS} days"
    fetched = Traffic(site_id=site.id, source=source, rows=tally.rows)
    fetched.ga4_property, fetched.ga4_email = property_id, key.client_email
    return fetched, tally


async def refresh_views(db: Database, settings: Settings, site: Site, fetcher: Fetcher) -> None:
    known = await asyncio.to_thread(traffic.get_traffic, db, site.id)
    key = await asyncio.to_thread(read_secret, db, settings, site.account_id, SiteSecret.GA4.of(site.id))
    if not (known and known.ga4_property and key):
        raise Conflict(f"{site.name} is not connected to Google Analytics. Give a property ID and a key.")
    fetched = await fetch_views(db, site, fetcher, parse_key(key.encode()), known.ga4_property)
    await asyncio.to_thread(traffic.replace_views, db, *fetched, instead_of=known)


async def refresh_if_stale(run: Run) -> None:
    """Views only order the results, so no failure here stops a scan."""
    known = await run.store(traffic.get_traffic, run.claim.db, run.site.id)
    if not (known and known.ga4_property) or datetime.now(UTC) - known.imported_at < FRESH_FOR:
        return
    try:
        await refresh_views(run.claim.db, run.settings, run.site, run.fetcher)
    except StoreUnavailable:
        raise
    except BrokenlyError as error:
        kept = (
            f"Page views were not refreshed, so those of {known.imported_at:%Y-%m-%d} still rank the links."
        )
        run.notices.add(NoticeCode.TRAFFIC_STALE, f"{kept} {error}")
