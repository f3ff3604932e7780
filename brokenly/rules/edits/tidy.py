"""The edits that need no decision."""

from collections.abc import Collection

from brokenly.model.verdict import AuditWarning
from brokenly.rules.amazon.urls import amazon_store, amazon_tag
from brokenly.rules.edits.relink import OwnIds
from brokenly.rules.edits.values import LinkEdit
from brokenly.rules.edits.wrapping import amazon_link
from brokenly.rules.urls.mistyped import corrected
from brokenly.rules.urls.parameters import parameters_of, with_plain_ampersands


def tidied(url: str, warnings: Collection[AuditWarning], own_ids: OwnIds) -> LinkEdit | None:
    new = corrected(url) or url
    sponsor = AuditWarning.MISSING_SPONSORED in warnings
    if AuditWarning.MISSING_TAG in warnings or new != url:
        new = with_plain_ampersands(new)  # an ampersand that was escaped twice hides the tag after it
        if (tags := own_ids.get(amazon_store(new) or "")) and not amazon_tag(new):
            sub_id = parameters_of(new).get("ascsubtag")
            new, sponsor = amazon_link(new, tags[0], [sub_id] if sub_id else []), True
    return LinkEdit(url, new if new != url else None, sponsor=sponsor) if sponsor or new != url else None
