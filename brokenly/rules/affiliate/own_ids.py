"""Checks the owner's word on which publisher IDs are theirs, wherever it was typed."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from brokenly.model.errors import InvalidInput
from brokenly.rules.affiliate.audit import IdUse, is_store
from brokenly.rules.affiliate.networks import NETWORKS
from brokenly.rules.amazon.urls import amazon_store
from brokenly.rules.typed_lists import QUOTES

MOST_IDS, LONGEST_ID = 1000, 200
_FIELD = "corrected_ids"
_AMAZON_TAG = re.compile(r"[\w.-]+")
_PART_OF_A_LINK = re.compile(r"://|[?&]|=[^=]")


def checked_corrections(
    stored: Mapping[str, Sequence[str]], changes: Mapping[str, Sequence[str] | None], uses: Iterable[IdUse]
) -> dict[str, list[str]]:
    """The site's corrections after the changes, in which None has a scope learnt again.

    What is stored is not judged again, so an old mistake blocks nothing and can be removed.
    """
    seen: dict[str, set[str]] = {}
    for use in uses:
        seen.setdefault(use.scope, set()).add(use.publisher_id)
    changed: dict[str, list[str]] = {}
    for typed, ids in changes.items():
        is_old = typed in stored and (ids is None or list(ids) == stored[typed])
        scope = typed if is_old else _scope(typed, seen)
        if changed.get(scope):
            raise InvalidInput(f"{scope} is named twice. Give all its IDs in one list.", _FIELD)
        known = {*seen.get(scope, ()), *stored.get(scope, ())}
        changed[scope] = [] if ids is None else _ids(scope, ids, known)
    return {scope: list(ids) for scope, ids in {**stored, **changed}.items() if ids}


def _scope(typed: str, seen: Collection[str]) -> str:
    if typed in seen:
        return typed
    networks = [key for key, network in NETWORKS.items() if network.stable_publisher_id and key != "amazon"]
    name = typed.strip().lower()
    known = {scope.lower(): scope for scope in (*networks, *seen)}
    if scope := known.get(name) or amazon_store(name if "://" in name else f"https://{name}"):
        return scope
    used = f" The site uses: {', '.join(sorted(seen)[:10])}." if seen else ""
    raise InvalidInput(
        f"{typed[:80]!r} is neither an Amazon store, such as amazon.com, nor a network with IDs.{used}",
        _FIELD,
    )


def _ids(scope: str, typed: Sequence[str], known: Collection[str]) -> list[str]:
    pieces = (piece for text in typed for piece in ([text] if text in known else re.split(r"[,;\s]+", text)))
    ids = list(dict.fromkeys(filter(None, (one if one in known else one.strip(QUOTES) for one in pieces))))
    if not ids:
        raise InvalidInput(
            f"Give at least one ID of yours for {scope}, or have them learnt again. "
            "With none, no link there could be warned about.",
            _FIELD,
        )
    if len(ids) > MOST_IDS:
        raise InvalidInput(f"Give {MOST_IDS:,} IDs at most.", _FIELD)
    for one in ids:
        if one not in known and not _could_be_an_id(one, scope):
            raise InvalidInput(
                f"{one[:80]!r} is not an ID. Give it alone, without the rest of a link.", _FIELD
            )
    return ids


def _could_be_an_id(text: str, scope: str) -> bool:
    if len(text) > LONGEST_ID or not text.isprintable():
        return False
    return bool(_AMAZON_TAG.fullmatch(text)) if is_store(scope) else not _PART_OF_A_LINK.search(text)
