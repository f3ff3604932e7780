import pytest

from brokenly.model.findings import DueLink
from brokenly.model.links import LinkKind
from brokenly.model.trace import Hop, Landing, Trace
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.verdicts.own_site import own_site_reason

BLOG = "https://blog.com"


@pytest.mark.parametrize(
    ("path", "end", "given", "reason"),
    [
        ("/go/gear", "/kit/", {"signed": True}, "cloak_lost"),
        ("/go/gear", "/gear-list/", {}, "cloak_lost"),
        ("/gear", "/gear-list/", {"sponsored": True, "proven": True}, "cloak_lost"),
        ("/go/gear", "/kit/", {}, None),
        ("/go/gear", "/gear-list/", {"status": 307}, None),
        ("/go/Gear", "/go/gear/", {"signed": True}, None),
        ("/visit/paris", "/paris-guide/", {"signed": True}, None),
        ("/old-post", "/new-post/", {"signed": True, "sponsored": True}, None),
        ("/old-post", "/new-post/", {"signed": True, "kind": LinkKind.CANDIDATE}, None),
        ("/go/gear", "/", {}, "homepage"),
        ("/about", "/", {"kind": LinkKind.OTHER}, None),
        ("/about", "/about/", {"title": "Hups"}, "like_missing"),
    ],
)
def test_a_page_of_the_site_may_stand_in_for_a_lost_link(path, end, given, reason):
    given = {"kind": LinkKind.AFFILIATE} | given
    hops = Hop(BLOG + path, status=given.pop("status", 301)), Hop(BLOG + end, status=200)
    trace = Trace(hops, None, Landing(title=given.pop("title", "Post")), given.pop("signed", False))
    link = DueLink(1, BLOG + path, **given)
    assert own_site_reason(link, trace, lambda url: url.startswith(BLOG), Classifier(), "Hups") == reason


@pytest.mark.parametrize(("patterns", "reason"), [([], "cloak_covered"), (["/picks/"], None)])
def test_only_a_cloak_that_has_led_to_a_shop_is_missed_there(patterns, reason):
    link = DueLink(1, BLOG + "/picks/tent", LinkKind.AFFILIATE, proven=True)
    trace = Trace((Hop(link.url, status=200),), landing=Landing(title="Back soon"))
    assert own_site_reason(link, trace, lambda _: True, Classifier(patterns), None) == reason
