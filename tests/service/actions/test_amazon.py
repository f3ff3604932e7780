from pathlib import Path

import pytest
from typer.testing import CliRunner

from brokenly.cli.amazon import app
from brokenly.model.errors import BrokenlyError, InvalidInput
from brokenly.rules.amazon.credentials import Credential
from brokenly.settings import Settings
from brokenly.store.accounts.accounts import add_account
from brokenly.store.accounts.amazon_credentials import saved_keyring
from brokenly.store.accounts.credentials import forget_secret, read_secret, save_secret, secret_names
from tests.support.api import client_for, data, error, mounted
from tests.support.creators import CLIENT, SECRET


@pytest.mark.both_databases
def test_a_secret_is_its_accounts_own_and_needs_its_key(db, account):
    settings, rival = Settings(secret_key="a long phrase"), add_account(db, "rival")
    save_secret(db, settings, account.id, "service", "old")
    save_secret(db, settings, account.id, "service", SECRET)
    forget_secret(db, rival.id, "service")
    assert read_secret(db, settings, account.id, "service") == SECRET
    assert read_secret(db, settings, rival.id, "service") is None
    assert (list(secret_names(db, account.id)), secret_names(db, rival.id)) == (["service"], {})
    with pytest.raises(BrokenlyError, match="cannot be decrypted"):
        read_secret(db, Settings(secret_key="another"), account.id, "service")
    forget_secret(db, account.id, "service")
    assert secret_names(db, account.id) == {}


def test_sqlite_gets_a_private_key_file_and_holds_no_plain_secret(db, account, tmp_path):
    settings = Settings(data_dir=tmp_path / "data")
    save_secret(db, settings, account.id, "service", SECRET)
    assert [(f.name, f.stat().st_mode & 0o777) for f in settings.data_dir.iterdir()] == [
        ("secret.key", 0o600)
    ]
    assert read_secret(db, settings, account.id, "service") == SECRET
    stored = b"".join(file.read_bytes() for file in tmp_path.glob(f"{Path(str(db)).name}*"))
    assert b"service" in stored and SECRET.encode() not in stored


@pytest.mark.postgres
def test_postgresql_asks_for_the_key(db, settings, account):
    with pytest.raises(BrokenlyError, match="BROKENLY_SECRET_KEY"):
        save_secret(db, settings, account.id, "service", SECRET)


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False).output


def test_the_command_line_connects_shows_and_disconnects(db, settings, account, creators):
    creators.secrets["european"] = SECRET
    assert "brokenly amazon connect" in run("status")
    shown = run("connect", stdin=f"\ufeff{CLIENT}\r\n{SECRET}\r\n")
    shown += run("connect", "--id", "european", "--version", "3.2", stdin=SECRET.encode("utf-16"))
    shown += run("status")
    assert saved_keyring(db, settings, account.id).credentials == {
        "na": Credential(CLIENT, SECRET, "3.1"),
        "eu": Credential("european", SECRET, "3.2"),
    }
    assert "version 3.1" in shown and SECRET not in shown and CLIENT not in shown
    left = run("disconnect", "--region", "NA")
    assert "version 3.2" in left and "version 3.1" not in left
    assert "Not connected" in run("disconnect")
    with pytest.raises(InvalidInput, match="secret is missing"):
        run("connect", stdin=CLIENT)


def test_the_api_takes_a_credential_and_never_gives_it_back(db, settings, account, creators):
    app = mounted(db, settings)
    with client_for(app, db, account) as api, client_for(app, db, add_account(db, "rival")) as rival:
        body = {"credential_id": CLIENT, "secret": SECRET, "version": "3.2"}
        saved, refused = api.put("/amazon", json=body), api.put("/amazon", json=body | {"version": SECRET})
        assert [(one["region"], one["version"]) for one in data(saved)["credentials"]] == [("eu", "3.2")]
        assert "version must be" in error(refused, 400)["message"]
        assert not [text for text in (SECRET, CLIENT) if text in saved.text + refused.text]
        assert data(rival.delete("/amazon"))["source"] == "none"
        assert data(api.delete("/amazon?region=na"))["source"] == "account"
        assert data(api.delete("/amazon?region=eu")) == {
            "source": "none",
            "credentials": [],
            "outcomes": [],
            "problem": None,
        }
