import asyncio
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from brokenly.cli.amazon import app
from brokenly.model.errors import Conflict, InvalidInput
from brokenly.rules.amazon.api import Unsettled
from brokenly.rules.amazon.outcome import Outcome, outcome_after
from brokenly.service.actions import amazon
from brokenly.settings import Settings, read_settings
from brokenly.store.accounts.accounts import add_account
from brokenly.store.accounts.amazon_credentials import keyring_of
from brokenly.store.tables.every import METADATA
from brokenly.web.app import create_app
from tests.support.api import client_for, data, mounted
from tests.support.creators import CLIENT, SECRET, TOKEN_URLS, asin, offered, refusal
from tests.support.internet import Reply
from tests.support.markup import amazon_link
from tests.support.visitor import Visitor

WORKS = "checked through the API"


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("BROKENLY_SECRET_KEY", "a long phrase")


@pytest.fixture
def connect(db, settings, account, creators):
    return lambda secret: amazon.connect(db, settings, account.id, CLIENT, secret, "3.1")


def saved_secrets(db, account):
    return [one.secret for one in keyring_of(db, read_settings(), account.id).credentials.values()]


def shown(db, account):
    """What the Account page, the command line and the API say."""
    page = asyncio.run(Visitor(create_app(db, read_settings(), account.id)).get("/account"))
    with client_for(mounted(db, read_settings()), db, account) as api:
        answer = data(api.get("/amazon"))
    return page.texts("#amazon")[0], CliRunner().invoke(app, ["status"]).output, answer


def test_a_refused_secret_is_not_saved_and_replaces_nothing(db, account, connect):
    with pytest.raises(InvalidInput, match="Nothing was saved"):
        connect("wrong")
    assert saved_secrets(db, account) == []
    assert "accepted" in connect(SECRET)
    with pytest.raises(InvalidInput, match="is kept"):
        connect("wrong")
    page, status, answer = shown(db, account)
    assert saved_secrets(db, account) == [SECRET]
    assert WORKS in page and WORKS in status and answer["outcomes"][0]["code"] == "accepted"


def test_in_an_outage_only_a_first_credential_is_saved_and_not_as_working(db, account, connect, internet):
    internet.routes[TOKEN_URLS["3.1"]] = Reply(503)
    assert "untried" in connect(SECRET)
    assert WORKS not in shown(db, account)[1]
    with pytest.raises(Conflict, match="is kept"):
        connect("unknown")
    assert saved_secrets(db, account) == [SECRET]


@pytest.mark.both_databases
@pytest.mark.parametrize("code", ["amazon_api_credential", "amazon_api_not_eligible"])
def test_a_later_refusal_shows_everywhere_until_it_passes(
    db, account, connect, creators, scan, internet, code
):
    connect(SECRET)
    internet.publish({"/a/": [amazon_link(1)]})
    reply = refusal(401) if code == "amazon_api_credential" else refusal(403, reason="AssociateNotEligible")
    creators.interfere = lambda call: reply
    scan()
    page, status, answer = shown(db, account)
    assert [outcome["code"] for outcome in answer["outcomes"]] == [code]
    assert all(answer["problem"] in text and WORKS not in text for text in (page, status))
    creators.interfere = lambda call: None
    scan()
    page, status, answer = shown(db, account)
    assert WORKS in page and WORKS in status and answer["problem"] is None


@pytest.mark.parametrize(
    ("troubles", "left"),
    [
        ([None, Unsettled.DENIED], None),
        ([Unsettled.BAD_TAG, None], None),
        ([Unsettled.NONE_FOUND], None),
        ([Unsettled.DENIED], Unsettled.DENIED),
        ([None, Unsettled.BAD_CREDENTIAL], Unsettled.BAD_CREDENTIAL),
        ([None, Unsettled.THROTTLED], Unsettled.THROTTLED),
    ],
)
def test_what_a_jobs_calls_say_of_its_credential(troubles, left):
    outcome = None
    for trouble in troubles:
        outcome = outcome_after(outcome, Outcome(trouble, "amazon.com", datetime.now(UTC)))
    assert outcome.trouble is left


def test_the_operators_credential_serves_the_default_account_alone(db, account):
    settings, client = (
        Settings(amazon_credential_id=CLIENT, amazon_credential_secret=SECRET),
        add_account(db, "c"),
    )
    assert [keyring_of(db, settings, one.id).is_set for one in (account, client)] == [True, False]
    own, other = (amazon.connection(db, settings, one.id) for one in (account, client))
    assert (own.source, other.source) == ("environment", "none")
    assert WORKS not in own.summary


def test_nothing_of_an_answer_is_stored_and_its_stock_is_shown_with_the_time(
    db, account, connected, scan, internet
):
    item = offered("IN_STOCK") | {"itemInfo": {"title": {"displayValue": "Licensed Lantern"}}}
    item["offersV2"]["listings"][0]["price"] = {"money": {"displayAmount": "$43.21"}}
    connected.catalogue[asin(1)] = item
    internet.publish({"/a/": [amazon_link(1)]})
    scanned = scan()
    with db.read() as session:
        stored = str([session.connection().execute(t.select()).all() for t in METADATA.sorted_tables])
    assert "api_in_stock" in stored and "Licensed Lantern" not in stored and "$43.21" not in stored
    path = f"/sites/{scanned.site.id}/links/{scanned.links[amazon_link(1)]['id']}"
    page = asyncio.run(Visitor(create_app(db, read_settings(), account.id)).get(path))
    assert "As of " in page.text and "subject to change" in page.text
