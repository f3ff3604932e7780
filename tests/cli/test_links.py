import json

from tests.support import markup
from tests.support.internet import SITE, redirect

STOVE = "https://stoves.com/products/stove"


def test_check_shows_the_hops_and_exits_1_for_a_problem(command, internet):
    internet.routes[STOVE] = redirect("/products/gone")
    done = command("check", "stoves.com/products/stove")
    assert done.returncode == 1
    assert [line.split() for line in done.stdout.splitlines()[-2:]] == [
        ["302", STOVE],
        ["404", "https://stoves.com/products/gone"],
    ]


def test_check_trusts_a_private_host_only_if_it_is_typed(command, internet):
    local = internet.address + "/"
    [piped] = json.loads(command("check", "--format", "json", stdin=local).stdout)
    assert (piped["reason"], internet.asked()) == ("private_address", [])
    assert command("check", local).returncode == 0
    assert internet.asked() == [local]


def test_classify_reads_a_list_as_people_save_it_and_makes_no_request(command, internet):
    lines = f"\ufeff{markup.awin(STOVE)}\r\n\r\n  https://bit.ly/3a \r\n{STOVE}"
    records = json.loads(command("classify", "--format", "json", stdin=lines).stdout)
    assert [(r["affiliate"], r["network"], r["destination"]) for r in records] == [
        (True, "awin", STOVE),
        (None, None, None),
        (False, None, None),
    ]
    assert not internet.requests


def test_check_warns_of_an_amazon_link_that_earns_nothing(command, internet):
    internet.routes[markup.amazon_page(1)] = markup.amazon()
    links = (markup.amazon_page(1), markup.amazon_link(1), STOVE)
    records = json.loads(command("check", *links, "--format", "json").stdout)
    assert [record["warnings"] for record in records] == [["missing_tag"], [], []]
    done = command("check", links[0])
    assert (done.returncode, "! Missing tag" in done.stdout) == (0, True)


def test_a_recheck_and_a_rescan_show_commission_warnings(command, internet, scan):
    internet.routes |= {markup.amazon_page(n): markup.amazon() for n in (1, 2)}
    internet.publish({"/post/": [markup.amazon_link(1), markup.amazon_page(2)]})
    scan()
    for line in (("recheck", SITE, markup.amazon_page(2)), ("rescan", SITE, "/post/")):
        assert command(*line).stdout.count("! Missing tag") == 1
