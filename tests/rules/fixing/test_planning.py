import pytest

from brokenly.model.fixing import FixKind, FixRequest, Wish
from brokenly.model.trace import Hop
from brokenly.model.verdict import AuditWarning
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.fixing.planning import Planner, SiteLink

PAGE, NEW_PAGE = (f"https://www.amazon.com/dp/B00000000{n}" for n in (1, 2))
OLD, NEW, RETAGGED = f"{PAGE}?tag=mine-20", f"{NEW_PAGE}?tag=mine-20", f"{PAGE}?tag=next-20"
CLOAK, OTHER_CLOAK, SHORT = (
    "https://blog.example/go/a",
    "https://blog.example/go/b",
    "https://amzn.to/3abcdef",
)
AWIN = "https://www.awin1.com/cread.php?awinmid=1&awinaffid={}&ued=https%3A%2F%2Fshop.example%2Fa"
RETAG, TIDY = (
    FixRequest(kind=FixKind.RETAG, old_id="mine-20", new_id="next-20"),
    FixRequest(kind=FixKind.TIDY),
)


def wishing(url, typed=None):
    return FixRequest(kind=FixKind.REPLACE, wishes=(Wish(url, typed),))


def leading(url, to, **more):
    return SiteLink(url=url, is_own=url == CLOAK, hops=(Hop(url), Hop(to)), **more)


def plans(request, link):
    return Planner(request, {"amazon.com": ["mine-20"]}, Classifier()).plans_for(link)


EDITABLE = leading(CLOAK, OLD, cloak_target=OLD)


@pytest.mark.parametrize(
    ("asked", "link", "new_url", "is_cloak", "needs_check"),
    [
        (wishing(OLD, NEW_PAGE), SiteLink(url=OLD), NEW, False, True),
        (wishing(SHORT, NEW_PAGE), leading(SHORT, OLD), NEW, False, True),
        (wishing(CLOAK, NEW_PAGE), EDITABLE, NEW, True, True),
        (wishing(OLD, NEW_PAGE), EDITABLE, NEW, True, True),
        (wishing(CLOAK, OTHER_CLOAK), EDITABLE, OTHER_CLOAK, False, True),
        (wishing(CLOAK, NEW), SiteLink(url=CLOAK, is_own=True, hops=(Hop(CLOAK),)), NEW, False, True),
        (wishing(CLOAK), EDITABLE, None, False, False),
        (RETAG, SiteLink(url=OLD), RETAGGED, False, False),
        (RETAG, EDITABLE, RETAGGED, True, False),
    ],
)
def test_what_becomes_of_a_link(asked, link, new_url, is_cloak, needs_check):
    [plan] = plans(asked, link)
    assert (plan.new_url, plan.is_cloak, plan.needs_check, plan.reason) == (
        new_url,
        is_cloak,
        needs_check,
        None,
    )


@pytest.mark.parametrize(
    ("asked", "link", "reason"),
    [
        (wishing(CLOAK, NEW), leading(CLOAK, OLD), "It is a cloak"),
        (wishing(CLOAK, CLOAK), EDITABLE, "the same"),
        (wishing(OLD, CLOAK), EDITABLE, "the same"),
        (wishing(OLD, "ask Jo"), SiteLink(url=OLD), "space"),
        (RETAG, leading(SHORT, OLD), "must be made anew"),
        (RETAG, SiteLink(url=SHORT), "No scan has seen inside"),
    ],
)
def test_why_a_link_is_left(asked, link, reason):
    [plan] = plans(asked, link)
    assert reason in plan.reason


@pytest.mark.parametrize(
    ("asked", "link"),
    [
        (wishing(OLD, NEW), SiteLink(url=f"{OLD}0")),
        (wishing(OLD, NEW), leading(SHORT, OLD)),
        (wishing(OLD), EDITABLE),
        (RETAG, leading(SHORT, f"{PAGE}?tag=other-20")),
        (RETAG, leading(CLOAK, OLD, cloak_target=RETAGGED)),
        (FixRequest(kind=FixKind.MOVE, shop="shop.example", like=AWIN.format(2)), SiteLink(url=OLD)),
        (TIDY, SiteLink(url=OLD)),
    ],
)
def test_links_that_a_request_is_not_about(asked, link):
    assert plans(asked, link) == []


def test_a_new_id_at_a_network_is_checked_but_not_blamed_for_a_dead_page():
    retag = FixRequest(kind=FixKind.RETAG, old_id="2", new_id="3")
    [plan] = plans(retag, SiteLink(url=AWIN.format(2), is_problem=True))
    assert (plan.new_url, plan.needs_check, plan.keeps_problem) == (AWIN.format(3), True, True)


def test_a_cloak_gets_its_tag_in_the_plugin_and_its_rel_in_the_posts():
    warnings = frozenset({AuditWarning.MISSING_TAG, AuditWarning.MISSING_SPONSORED})
    made = plans(TIDY, leading(CLOAK, PAGE, cloak_target=PAGE, warnings=warnings))
    assert [(one.is_cloak, one.new_url, one.sponsor) for one in made] == [
        (True, OLD, False),
        (False, None, True),
    ]
