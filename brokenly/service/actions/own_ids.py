"""Saying which publisher IDs are a site's own, for the command line, the web and the API alike."""

from collections.abc import Mapping, Sequence

from brokenly.rules.affiliate.own_ids import checked_corrections
from brokenly.store.database import Database
from brokenly.store.scanning import audits
from brokenly.store.tables.sites import Site


def set_own_ids(db: Database, site: Site, changes: Mapping[str, Sequence[str] | None]) -> Site:
    """Changes the scopes that are named, and audits again. One given None is learnt again."""
    corrections = checked_corrections(site.corrected_ids, changes, audits.id_uses(db, site.id))
    return audits.correct_ids(db, site.id, corrections)
