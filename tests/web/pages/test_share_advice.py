import re

import pytest

from brokenly.rules.amazon.api import without_connect_advice
from brokenly.rules.verdicts.reasons import REASONS, for_a_guest, verdict_for
from brokenly.store import sites
from tests.support import markup
from tests.support.visitor import SOLD_OUT, publish_blog

FOR_THE_OPERATOR = re.compile(
    r"[A-Z]{3,}_[A-Z]{3,}|(?<![\w-])--[a-z]|`|raise the|click mode|account's settings|scan's notices"
)


@pytest.mark.parametrize("reason", REASONS)
def test_no_reason_gives_a_guest_the_operators_advice(reason):
    verdict = verdict_for(reason)
    for message in (verdict.message, without_connect_advice(verdict).message):
        shown = for_a_guest(message)
        assert shown and message.startswith(shown) and not FOR_THE_OPERATOR.search(shown)


async def test_shared_pages_and_files_keep_the_cause_and_drop_the_advice(db, internet, scan, owner, stranger):
    publish_blog(internet)
    internet.routes[markup.amazon_page(2)] = markup.AMAZON_ROBOT_CHECK
    blog = scan()
    sites.change_site(db, blog.site.id, share_token="for-the-client")
    lists = [f"/links{kind}?status=all&view={view}" for kind in ("", ".csv") for view in ("link", "post")]
    for tail in (*lists, f"/links/{blog.links[SOLD_OUT]['id']}"):
        own = (await owner.get(f"/sites/{blog.site.id}{tail}")).response.text
        shared = (await stranger.get(f"/share/for-the-client{tail}")).response.text
        assert "BROKENLY_AMAZON" in own and "Amazon showed a robot check" in shared, tail
        assert not FOR_THE_OPERATOR.search(shared), tail
