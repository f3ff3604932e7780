import pytest

from brokenly.model.suggestions import Candidate, Origin
from brokenly.rules.affiliate.classifier import TABLE_ONLY
from brokenly.rules.suggestions.earning import ProgrammeLinks
from brokenly.rules.suggestions.known_links import KnownLink
from tests.support.markup import amazon_link, amazon_page, awin

OLD, NEW, ELSEWHERE = "https://www.stoves.com/old", "https://www.stoves.com/new", "https://www.peak.com/new"
IN_FEED = "https://www.awin1.com/pclick.php?p=1&a=50505&m=7"


def known(url, shop="stoves.com", reason="not_found"):
    return KnownLink(target_id=1, url=url, shop=shop, reason=reason)


@pytest.mark.parametrize(
    ("old", "page", "given", "working", "link"),
    [
        (known(awin(OLD)), NEW, IN_FEED, None, awin(NEW)),
        (known(awin(OLD)), ELSEWHERE, "", None, None),
        (known(awin(OLD)), ELSEWHERE, "", known(awin(f"{ELSEWHERE}2", 8), "peak.com"), awin(ELSEWHERE, 8)),
        (known(awin(OLD)), ELSEWHERE, "javascript:alert(1)", None, None),
        (known(awin(OLD, publisher=999)), NEW, "", None, None),
        (known(awin(OLD), reason="programme_closed"), NEW, IN_FEED, None, None),
        (known(awin(OLD), reason="programme_closed"), OLD, "", known(awin(NEW, 9)), awin(OLD, 9)),
        (known(awin(OLD)), amazon_page(2), "", None, amazon_link(2)),
        (known(amazon_link(1, tag="stranger-20"), "amazon.com"), amazon_page(2), "", None, amazon_link(2)),
        (known(amazon_link(1), "amazon.com"), amazon_page(2, "de"), "", None, None),
    ],
)
def test_a_link_is_made_only_if_it_pays_the_site(old, page, given, working, link):
    programmes = ProgrammeLinks({"awin": ["50505"], "amazon.com": ["campfire-20"]}, TABLE_ONLY)
    programmes.note_failing(old)
    if working:
        programmes.note_working(working)
    assert programmes.link_to(Candidate(Origin.FEED, "Stove", page, given), old) == link


@pytest.mark.parametrize(("hops", "at_shop"), [((awin(OLD),), False), ((awin(OLD), OLD), True)])
def test_a_network_that_does_not_answer_says_nothing_of_the_shops_page(hops, at_shop):
    link = KnownLink(target_id=1, url=awin(OLD), reason="no_such_host", hops=hops)
    assert link.failed_at_the_shop is at_shop
