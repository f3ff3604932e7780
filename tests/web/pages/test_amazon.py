import pytest
from parsel import Selector
from starlette.testclient import TestClient

from brokenly.rules.amazon.credentials import Credential
from brokenly.service.actions import amazon
from brokenly.settings import Settings
from brokenly.store.accounts.amazon_credentials import saved_keyring
from brokenly.web.app import create_app
from tests.support.creators import CLIENT, SECRET


@pytest.fixture
def web(db, settings, account, creators):
    with TestClient(create_app(db, settings, account.id), base_url="http://localhost") as client:
        yield client


def send(web, path, **fields):
    csrf = Selector(web.get("/account").text).css("#amazon [name=csrf]::attr(value)").get()
    return web.post(f"/account/{path}", data={"csrf": csrf, **fields})


def test_a_credential_is_saved_never_shown_and_deleted(web, db, settings, account):
    page = send(web, "amazon", credential_id=CLIENT, secret=SECRET, version="3.2").text
    assert saved_keyring(db, settings, account.id).credentials == {"eu": Credential(CLIENT, SECRET, "3.2")}
    assert "Version 3.2" in page and SECRET not in page and CLIENT not in page
    assert "Not connected" in send(web, "amazon/disconnect", region="eu").text


def test_a_refused_form_says_why_and_repeats_no_secret(web):
    refused = send(web, "amazon", credential_id=f"{CLIENT} {SECRET}", secret=SECRET, version="3.1")
    assert refused.status_code == 400
    assert "must be one word" in refused.text and SECRET not in refused.text


def test_a_key_that_does_not_fit_is_shown(web, db, account):
    amazon.connect(db, Settings(secret_key="an earlier key"), account.id, CLIENT, SECRET, "3.1")
    assert "cannot be decrypted" in web.get("/account").text
