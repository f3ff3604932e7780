"""What took the place of the links that pages lost."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session

from brokenly.model.documents import PASSWORD, PAYWALL
from brokenly.model.findings import LinkFacts
from brokenly.model.links import LinkKind, Place
from brokenly.model.verdict import Status
from brokenly.rules.affiliate.classifier import classifier_with
from brokenly.rules.affiliate.networks import CUSTOM
from brokenly.rules.affiliate.target import is_relabelled
from brokenly.rules.verdicts.fixes import Spot, successors
from brokenly.store.database import in_chunks, run, update_each
from brokenly.store.scanning.claims import Claim
from brokenly.store.scanning.standing import show_on_links
from brokenly.store.scanning.targets import UNCHECKED
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.links import LINK, LINKS, LINKS_WITH_TARGETS, LOOKS, PLACEMENT, PLACEMENTS
from brokenly.store.tables.sites import PAGE
from brokenly.store.tables.targets import REPLACEMENT, REPLACEMENTS, TARGET, TARGETS


def note_edited(session: Session, claim: Claim, now_held: Mapping[int, list[Spot]]) -> None:
    """After these pages' rows are saved, and before their placements are replaced."""
    is_locked = PAGE.hidden_by.contains(PASSWORD) | PAGE.hidden_by.contains(PAYWALL)
    locked = sa.select(PAGE.id).where(PAGE.id.in_(list(now_held)), is_locked)
    _note(session, claim, now_held, set(session.scalars(locked)))


def note_gone(
    session: Session, claim: Claim, page_ids: Collection[int], heirs: Mapping[int, int | None]
) -> None:
    """Before these pages are deleted. `heirs` has those seen to be gone, each with its new page, if any.

    The others are merely no longer listed or read, and may well still hold their links.
    """
    held, _ = _spots_on(session, [heir for heir in heirs.values() if heir])
    _note(session, claim, {page_id: held.get(heir or 0, []) for page_id, heir in heirs.items()})
    unread = PLACEMENT.page_id.in_([page_id for page_id in page_ids if page_id not in heirs])
    theirs = (
        sa.select(LINK.target_id).join_from(PLACEMENTS, LINKS).where(unread, PLACEMENT.place == Place.POST)
    )
    in_doubt = session.scalars(theirs.where(LINK.status != Status.HEALTHY))
    record(session, claim, [(target_id, target_id) for target_id in in_doubt])


def record(session: Session, claim: Claim, pairs: Iterable[tuple[int, int | None]]) -> None:
    """Each pair is a target and its successor."""
    about = {"site_id": claim.site_id, "job_id": claim.job_id}
    values = [about | {"target_id": lost, "successor_id": one} for lost, one in dict.fromkeys(pairs)]
    run(session, REPLACEMENTS.insert(), values)


def _note(
    session: Session, claim: Claim, now_held: Mapping[int, list[Spot]], locked: Collection[int] = ()
) -> None:
    """A link that worked is noted only if it was relabelled. A `locked` page may only be hiding one."""
    held, sound = _spots_on(session, now_held)
    overlooked = _overlooked(session, claim, now_held) if held else set()
    pairs: list[tuple[int, int | None]] = []
    for page_id, before in held.items():
        urls = {spot.target_id: spot.url for spot in (*before, *now_held[page_id])}
        for lost, successor in successors(before, now_held[page_id]):
            out_of_sight = lost in overlooked or (page_id in locked and not successor)
            if lost not in sound:
                pairs.append((lost, lost if out_of_sight else successor))
            elif successor and not out_of_sight and is_relabelled(urls[lost], urls[successor]):
                pairs.append((lost, successor))
    record(session, claim, pairs)


def rejoin_relabelled(session: Session, claim: Claim) -> None:
    """A link whose unknown label has changed keeps its target: its problem, muting and turn in the queue.

    Only once the old spelling has left the whole site, since the two might lead to different things.
    """
    query = sa.select(REPLACEMENT.target_id, REPLACEMENT.successor_id).order_by(REPLACEMENT.id)
    query = query.where(REPLACEMENT.site_id == claim.site_id, REPLACEMENT.job_id == claim.job_id)
    pairs = run(session, query.where(REPLACEMENT.successor_id.is_not(None))).all()
    latest: dict[int, Any] = {}
    for ids in in_chunks(sorted({target_id for pair in pairs for target_id in pair})):
        links = sa.select(*LINK, TARGET.key_hash, TARGET.checked_at).select_from(LINKS_WITH_TARGETS)
        links = links.where(TARGET.id.in_(ids), TARGET.job_id.is_distinct_from(claim.job_id))
        latest |= {link.target_id: link for link in run(session, links.order_by(LINK.posts, LINK.id))}
    joined = []
    for old_id, new_id in pairs:
        old, new = latest.get(old_id), latest.get(new_id)
        if not (old and new) or old.posts or not new.posts or new.checked_at:
            continue
        if is_relabelled(old.url, new.url):
            joined.append((latest.pop(old_id), latest.pop(new_id)))
    for chunk in in_chunks(joined):
        _join(session, chunk)


def _join(session: Session, pairs: Collection[tuple[Any, Any]]) -> None:
    """Each pair is of links: one of the target that stays, and one of the target that goes."""
    kept, spare = [old.target_id for old, _ in pairs], [new.target_id for _, new in pairs]
    run(session, REPLACEMENTS.delete().where(REPLACEMENT.target_id.in_(kept)))
    passed_on = {new.target_id: {"successor_id": old.target_id} for old, new in pairs}
    update_each(session, REPLACEMENTS, passed_on, REPLACEMENT.successor_id)
    moved = {new.target_id: {"target_id": old.target_id, **_hidden_in(old, new)} for old, new in pairs}
    update_each(session, LINKS, moved, LINK.target_id)
    run(session, TARGETS.delete().where(TARGET.id.in_(spare)))
    # A problem stands until the link is seen to work, but Healthy is not taken on trust.
    values = {
        old.target_id: {"key_hash": new.key_hash, **(UNCHECKED if old.status is Status.HEALTHY else {})}
        for old, new in pairs
    }
    update_each(session, TARGETS, values)
    show_on_links(session, kept)


def _hidden_in(old: Any, new: Any) -> dict[str, Any]:
    """What a cloak or short link was last seen to hide."""
    if new.destination or old.kind is not LinkKind.AFFILIATE:
        return {}
    return {"kind": old.kind, **{name: getattr(old, name) for name in LinkFacts().by_name()}}


def _overlooked(session: Session, claim: Claim, page_ids: Collection[int]) -> set[int]:
    """Targets that were picked by an option which this job lacks. Their pages may well still hold them."""
    options = session.get_one(Job, claim.job_id).scan_options
    was_ordinary = PLACEMENT.checkable & (PLACEMENT.looks == LOOKS.index(LinkKind.OTHER))
    unsought = (was_ordinary & PLACEMENT.section.not_in(options.ordinary_in)).label("unsought")
    query = sa.select(LINK.target_id, LINK.url, unsought).join_from(PLACEMENTS, LINKS)
    query = query.where(PLACEMENT.page_id.in_(list(page_ids)), unsought | (LINK.network == CUSTOM))
    classify = classifier_with(options.patterns).classify
    return {row.target_id for row in run(session, query) if row.unsought or not classify(row.url)}


def _spots_on(session: Session, page_ids: Collection[int]) -> tuple[dict[int, list[Spot]], set[int]]:
    """Also gives those of their targets that work."""
    query = sa.select(PLACEMENT.page_id, LINK.target_id, PLACEMENT.anchor_text, LINK.url, LINK.status)
    query = query.join_from(PLACEMENTS, LINKS).where(PLACEMENT.page_id.in_(list(page_ids)))
    held: dict[int, list[Spot]] = {}
    sound: set[int] = set()
    for page_id, target_id, text, url, status in run(session, query.order_by(PLACEMENT.id)):
        held.setdefault(page_id, []).append(Spot(target_id, text, url))
        if status is Status.HEALTHY:
            sound.add(target_id)
    return held, sound
