"""Whether a public page shows the edits that were saved."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from enum import IntEnum

from brokenly.model.links import Anchor, Section
from brokenly.rules.edits.spelling import link_key
from brokenly.rules.edits.values import LinkEdit
from brokenly.rules.urls.parameters import with_plain_ampersands


class Shown(IntEnum):
    """Of several, the greatest counts."""

    NEITHER = 0  # the link is not there in either form
    NEW = 1
    OLD = 2


def showing(edits: Collection[LinkEdit], anchors: Iterable[Anchor], only_post: bool) -> Shown:
    """With `only_post`, an old link in the menu or a widget is another place's business."""
    shown: dict[str, list[Anchor]] = defaultdict(list)
    for anchor in anchors:
        shown[link_key(anchor.url)].append(anchor)
    arriving = {link_key(edit.new_url) for edit in edits if edit.new_url}

    def counted(url: str) -> list[Anchor]:
        return [anchor for anchor in shown[link_key(url)] if not only_post or _is_in_post(anchor)]

    def of(edit: LinkEdit) -> Shown:
        is_replaced = edit.unlink or (edit.new_url and link_key(edit.url) not in arriving)
        if is_replaced and counted(edit.url):
            return Shown.OLD
        if edit.unlink:
            # A theme may put a post's text where it looks like a widget's.
            return Shown.NEITHER if shown[link_key(edit.url)] else Shown.NEW
        url = edit.new_url or edit.url
        present = counted(url) or shown[link_key(url)]
        if edit.sponsor and not all(anchor.sponsored or not anchor.takes_rel for anchor in present):
            return Shown.OLD
        return Shown.NEW if present else Shown.NEITHER

    return max(map(of, edits), default=Shown.NEITHER)


def redirect_showing(location: str | None, old: str, new: str) -> Shown:
    """Some plug-ins add the visitor's own parameters to a cloak's target."""
    reached = link_key(location or "")
    for target, shown in sorted(((new, Shown.NEW), (old, Shown.OLD)), key=lambda pair: -len(pair[0])):
        key = link_key(with_plain_ampersands(target))
        if reached == key or reached.startswith((f"{key}&", f"{key}?")):
            return shown
    return Shown.NEITHER


def _is_in_post(anchor: Anchor) -> bool:
    return anchor.section is Section.BODY and not (anchor.in_widget or anchor.quoted)
