"""Finds what a path names, always within the caller's account, before any handler runs."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from brokenly.model.errors import NotFound
from brokenly.store import sites
from brokenly.store.feeds.feeds import get_feed
from brokenly.store.notifications.subscribers import list_recipients
from brokenly.store.queries import batches, links
from brokenly.store.scanning import jobs
from brokenly.store.tables.sites import Site
from brokenly.web.api.endpoint import Caller

Found = dict[str, Any]
_ID = re.compile(r"[0-9]{1,18}")


def _scheduler(caller: Caller, site_id: int, _: Found) -> Site:
    site = sites.get_site(caller.db, caller.account_id, site_id)
    if not site.interval:
        raise NotFound(f"There is no scheduler {site_id}: {site.name} has no schedule.")
    return site


def _recipient(caller: Caller, recipient_id: int, found: Found) -> object:
    for recipient in list_recipients(caller.db, found["site"].id):
        if recipient.id == recipient_id:
            return recipient
    raise NotFound(f"There is no recipient {recipient_id}.")


_FINDERS: dict[str, Callable[[Caller, int, Found], object]] = {
    "job": lambda caller, job_id, _: jobs.get_job(caller.db, caller.account_id, job_id),
    "site": lambda caller, site_id, _: sites.get_site(caller.db, caller.account_id, site_id),
    "link": lambda caller, link_id, found: links.get_link(caller.db, found["site"].id, link_id),
    "batch": lambda caller, batch_id, found: batches.get_batch(caller.db, found["site"].id, batch_id),
    "feed": lambda caller, feed_id, _: get_feed(caller.db, caller.account_id, feed_id),
    "scheduler": _scheduler,
    "recipient": _recipient,
}


def look_up(caller: Caller, path_ids: Mapping[str, str]) -> Found:
    """From {"site_id": "3"} to {"site": the row}."""
    found: Found = {}
    for parameter, text in path_ids.items():
        name = parameter.removesuffix("_id")
        if not _ID.fullmatch(text):
            raise NotFound(f"There is no {name} {text[:50]!r}.")
        found[name] = _FINDERS[name](caller, int(text), found)
    return found
