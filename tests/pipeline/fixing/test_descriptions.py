import json

import pytest
from typer.testing import CliRunner

from brokenly.cli.main import command_line
from brokenly.model.errors import Conflict
from brokenly.service.actions import sites
from tests.support import markup
from tests.support.youtube import CHANNEL, watch

GOOD, DEAD, ALSO_DEAD = map(markup.amazon_link, (1, 2, 3))
TEXT = "🏕️ Tent 👉{0}.\r\n\r\n(Link={0}) & more"


@pytest.fixture
def fix(youtube, scan, internet):
    internet.routes[markup.amazon_page(1)] = markup.amazon()
    youtube.upload(1, TEXT.format(DEAD))
    youtube.upload(2, GOOD)
    sites.set_options(scan.db, scan(CHANNEL).site, {"host_delay": 0})
    return lambda verb, *more: CliRunner().invoke(
        command_line(), ["fix", verb, CHANNEL, *more], catch_exceptions=False
    )


def pasted(result):
    return {place["url"]: place["to_paste"] for place in json.loads(result.stdout)["places"]}


def test_the_description_as_it_now_stands_is_given_with_only_the_link_changed(fix, youtube, internet):
    youtube.upload(1, "New! " + TEXT.format(DEAD))
    assert pasted(fix("replace", DEAD, GOOD, "--format", "json")) == {watch(1): "New! " + TEXT.format(GOOD)}
    assert pasted(fix("unlink", DEAD, "--format", "json")) == {watch(1): "New! " + TEXT.format("")}
    shown = fix("replace", DEAD, GOOD).stdout
    assert "\nNew! " + TEXT.format(GOOD).replace("\r", "") in shown
    assert "Edit in YouTube Studio: https://studio.youtube.com/" in shown
    with pytest.raises(Conflict, match="on a channel"):
        fix("replace", DEAD, GOOD, "--apply")
    assert {request.method for request in internet.requests} == {"GET"}


def test_nothing_is_given_for_a_dead_replacement_or_a_description_that_grows_too_long(fix, youtube):
    assert pasted(fix("replace", DEAD, ALSO_DEAD, "--format", "json")) == {watch(1): None}
    youtube.upload(1, DEAD.ljust(5000))
    assert "5,000 characters" in fix("retag", "campfire-20", "campfire-videos-20").stdout
