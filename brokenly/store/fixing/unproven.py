"""Replacements that a batch writes though they were not seen to work.

Scans keep no plain link, and would take it for the old one's removal. So the batch names the successor.
"""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.verdict import Status
from brokenly.rules.affiliate.target import target_key
from brokenly.store.database import in_chunks, run
from brokenly.store.scanning import replacements, targets
from brokenly.store.scanning.claims import Claim
from brokenly.store.tables.columns import now, url_hash
from brokenly.store.tables.edits import BatchLink
from brokenly.store.tables.jobs import JOB
from brokenly.store.tables.links import LINK
from brokenly.store.tables.targets import REPLACEMENT, REPLACEMENTS, TARGET, TARGETS


def note(claim: Claim, links: Sequence[BatchLink]) -> None:
    """Each successor is out of sight, and retired if it is new, until a scan finds it."""
    with claim.write() as session:
        for chunk in in_chunks(links):
            old = _targets_of(session, claim, chunk, LINK.status != Status.HEALTHY)
            new_urls = {link.url: link.new_url for link in chunk if link.new_url and link.url in old}
            new_ids = targets.ids_for(session, claim, list(new_urls.values()))
            unlinked = (TARGET.id.in_(new_ids), ~sa.exists().where(LINK.target_id == TARGET.id))
            run(session, TARGETS.update().where(*unlinked).values(retired_at=now()))
            pairs = [(old[url], new) for url, new in zip(new_urls, new_ids, strict=True) if old[url] != new]
            replacements.record(session, claim, [*pairs, *((new, new) for _, new in pairs)])


def forget(claim: Claim, batch_id: int, links: Sequence[BatchLink]) -> None:
    """These were not written after all, or have been taken back."""
    by_batch = REPLACEMENT.job_id.in_(sa.select(JOB.id).where(JOB.batch_id == batch_id))
    with claim.write() as session:
        for chunk in in_chunks(links):
            old = _targets_of(session, claim, chunk)
            keys = [url_hash(target_key(link.new_url)) for link in chunk if link.new_url]
            new = sa.select(TARGET.id).where(TARGET.site_id == claim.site_id, TARGET.key_hash.in_(keys))
            theirs = (REPLACEMENT.target_id.in_(list(old.values())), REPLACEMENT.successor_id.in_(new))
            run(session, REPLACEMENTS.delete().where(*theirs, by_batch))


def _targets_of(
    session: Session, claim: Claim, links: Sequence[BatchLink], *which: sa.ColumnElement[bool]
) -> dict[str, int]:
    these = (LINK.site_id == claim.site_id, LINK.url_hash.in_([url_hash(link.url) for link in links]))
    return dict(run(session, sa.select(LINK.url, LINK.target_id).where(*these, *which)).all())
