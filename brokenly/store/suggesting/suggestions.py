"""Keeps each problem's suggestions."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, fields

import sqlalchemy as sa

from brokenly.model.suggestions import Suggestion
from brokenly.model.verdict import PROBLEMS
from brokenly.rules.affiliate.target import target_key
from brokenly.store.database import Database, in_chunks, run
from brokenly.store.scanning.claims import Claim
from brokenly.store.tables.columns import url_hash
from brokenly.store.tables.feeds import FEED
from brokenly.store.tables.suggestions import SUGGESTION, SUGGESTIONS
from brokenly.store.tables.targets import TARGET

_FIELDS = [field.name for field in fields(Suggestion)]


def save_suggestions(claim: Claim, by_target: Mapping[int, Sequence[Suggestion]]) -> None:
    with claim.write() as session:
        feeds = sa.select(FEED.id).where(FEED.account_id == claim.account_id)
        standing = {None, *session.scalars(feeds.with_for_update(read=True, key_share=True))}
        rows = [
            asdict(one) | {"target_id": target_id, "key_hash": url_hash(target_key(one.url))}
            for target_id, suggestions in by_target.items()
            for one in suggestions
            if one.feed_id in standing
        ]
        run(session, SUGGESTIONS.delete().where(SUGGESTION.target_id.in_(list(by_target))))
        run(session, SUGGESTIONS.insert(), rows)


def forget_the_mended(claim: Claim) -> None:
    """Or they would come back, long out of date, if the link broke again."""
    mended = sa.exists().where(TARGET.id == SUGGESTION.target_id, TARGET.site_id == claim.site_id)
    with claim.write() as session:
        run(session, SUGGESTIONS.delete().where(mended.where(TARGET.failing_since.is_(None))))


def suggestions_for(db: Database, site_id: int, target_ids: Collection[int]) -> dict[int, list[Suggestion]]:
    """The best first, without any that a check has found wanting since."""
    failed = sa.exists().where(
        TARGET.site_id == site_id, TARGET.key_hash == SUGGESTION.key_hash, TARGET.status.in_(PROBLEMS)
    )
    query = sa.select(SUGGESTION.target_id, *(SUGGESTION[name] for name in _FIELDS)).where(~failed)
    found = defaultdict(list)
    with db.read() as session:
        for ids in in_chunks(list(target_ids)):
            these = query.where(SUGGESTION.target_id.in_(ids)).order_by(SUGGESTION.id)
            for row in run(session, these).mappings():
                found[row["target_id"]].append(Suggestion(**{name: row[name] for name in _FIELDS}))
    return dict(found)
