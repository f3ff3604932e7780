from types import SimpleNamespace

import pytest

from brokenly.model.options import ScanOptions
from brokenly.net.http.fetch import Fetcher
from brokenly.net.http.guard import Guard
from brokenly.pipeline.fixing.confirming import _look
from brokenly.rules.edits.values import LinkEdit
from brokenly.rules.fixing.showing import Shown
from tests.support import markup
from tests.support.internet import SITE, Reply

DEAD = markup.amazon_link(9)
POST, HOLDING = markup.page("Tents", "<p>Choose Ridge</p>"), markup.page("Back soon", "<p>Maintenance</p>")


@pytest.mark.parametrize(
    ("before", "words", "pages", "shown"),
    [
        ("Choose ", "Ridge", [POST], Shown.NEW),
        ("Choose ", "[picture]", [POST], Shown.NEW),
        ("", "[picture]", [POST], Shown.NEW),
        ("Choose ", "[picture]", [HOLDING], Shown.NEITHER),
        ("", "[picture]", [HOLDING], Shown.NEITHER),
        ("Choose ", "Ridge", [POST, Reply(503)], Shown.NEITHER),
    ],
)
async def test_an_unlink_is_confirmed_only_where_the_post_is_seen_without_it(
    internet, before, words, pages, shown
):
    addresses = [f"{SITE}/tents/{number}/" for number in range(len(pages))]
    internet.routes |= dict(zip(addresses, pages, strict=True))
    mention = {"url": DEAD, "before": before, "words": words, "after": "", "left": None}
    place = SimpleNamespace(
        is_cloak=False, mentions=[mention], shown_on=addresses, url=addresses[0], title="Tents"
    )
    changes = SimpleNamespace(edits={DEAD: LinkEdit(DEAD, unlink=True)})
    async with Fetcher(ScanOptions(host_delay=0), Guard(), retry_wait=0) as fetcher:
        own = SimpleNamespace(holds=lambda url: url.startswith(SITE))
        run = SimpleNamespace(site=SimpleNamespace(path=None), own=own, fetcher=fetcher)
        assert (await _look(run, place, changes))[0] is shown
