"""Driven by the table of calls, so that a new call is tested without being named here."""

import pytest

from brokenly.model.errors import InvalidInput, NotFound
from brokenly.service.actions.tokens import create_token, list_tokens, revoke_token
from brokenly.store.accounts.accounts import add_account
from brokenly.web.api.calls import ENDPOINTS
from tests.support.api import BLOG, client_for, data, error


@pytest.fixture
def rival(app, db):
    with client_for(app, db, add_account(db, "rival")) as client:
        yield client


def everything_read_by(client, ids):
    answers = {e.path: client.get(e.path.format(**ids)) for e in ENDPOINTS if e.method == "GET"}
    assert {answer.status_code for answer in answers.values()} == {200}
    return {path: answer.text.partition('"meta"')[0] for path, answer in answers.items()}


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer bkn_unknown", "Basic abc", b"Bearer \xff"])
def test_every_call_needs_a_token(api, header):
    for endpoint in ENDPOINTS:
        path = endpoint.path.format(**dict.fromkeys(endpoint.path_names, 1))
        answer = api.request(endpoint.method, path, headers={"authorization": header})
        assert error(answer, 401)["code"] == "unauthorised"
        assert answer.headers["www-authenticate"] == "Bearer"


@pytest.mark.both_databases
def test_another_account_can_name_nothing_of_ours(api, rival, ids):
    before = everything_read_by(api, ids)
    theirs = data(rival.post("/sites", json={"domain": "rival.example"}), 201)["id"]
    for endpoint in (endpoint for endpoint in ENDPOINTS if endpoint.path_names):
        under_their_site = [ids | {"site_id": theirs}] if len(endpoint.path_names) > 1 else []
        for named in [ids, *under_their_site]:
            answer = rival.request(endpoint.method, endpoint.path.format(**named), json={})
            assert error(answer, 404)["message"].startswith("There is no "), endpoint.path
            assert "myblog" not in answer.text
    assert everything_read_by(api, ids) == before


def test_another_accounts_lists_show_nothing_of_ours(rival, request):
    def lists():
        paths = [e.path for e in ENDPOINTS if e.method == "GET" and not e.path_names]
        return {path: data(rival.get(path)) for path in paths}

    before = lists()
    ids = request.getfixturevalue("ids")
    assert lists() == before
    assert data(rival.get(f"/jobs?site_id={ids['site_id']}"))["total"] == 0


def test_another_account_that_names_our_domain_gets_a_site_of_its_own(api, rival, ids):
    before = everything_read_by(api, ids)
    body = {"domain": BLOG, "options": {"max_pages": 1}}
    theirs = data(rival.post("/sites", json=body), 201)["id"]
    assert theirs != ids["site_id"]
    assert data(rival.post("/jobs", json=body), 201)["site_id"] == theirs
    assert data(rival.post("/schedulers", json=body | {"schedule_interval_hours": 6}), 201)["id"] == theirs
    assert data(rival.get(f"/sites/{theirs}/links"))["total"] == 0
    assert everything_read_by(api, ids) == before


@pytest.mark.both_databases
def test_a_token_is_stored_hashed_and_works_until_its_account_revokes_it(api, db, account):
    secret = api.headers["authorization"].removeprefix("Bearer ")
    (token,) = list_tokens(db, account.id)
    assert token.last_used_at is None
    assert secret not in token.model_dump_json()
    with pytest.raises(NotFound):
        revoke_token(db, add_account(db, "rival").id, token.id)

    assert api.get("/usage").status_code == 200
    assert list_tokens(db, account.id)[0].last_used_at
    revoke_token(db, account.id, token.id)
    assert "revoked" in error(api.get("/usage"), 401)["message"]


def test_a_tokens_name_is_bounded(db, account):
    with pytest.raises(InvalidInput, match="name"):
        create_token(db, account.id, "x" * 101)


def test_the_command_line_makes_lists_and_revokes_tokens(api, db, command):
    agency = add_account(db, "agency")
    (secret,) = command("token", "create", "--name", "[b]reports", "--account", "agency").stdout.splitlines()
    api.headers["authorization"] = f"Bearer {secret}"
    assert data(api.post("/sites", json={"domain": BLOG}), 201)["organisation_id"] == agency.id

    listing = command("token", "list", "--account", "agency").stdout
    assert "[b]reports" in listing and secret not in listing
    assert (
        command("token", "revoke", listing.splitlines()[1].split()[0], "--account", "agency").returncode == 0
    )
    assert api.get("/usage").status_code == 401
