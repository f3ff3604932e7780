import pytest

from brokenly.settings import Settings
from brokenly.store.accounts.credentials import KEY_FILE, SecretUnreadable, read_secret, save_secret
from brokenly.store.schema import open_database


def test_after_a_move_to_postgresql_the_error_says_how_to_bring_the_key(
    db, account, new_database, command, tmp_path, monkeypatch
):
    settings, postgres = Settings(data_dir=tmp_path), new_database("postgres")
    save_secret(db, settings, account.id, "service", "a secret")
    assert command("backup", tmp_path / "backup").returncode == 0
    monkeypatch.setenv("DATABASE_URL", postgres)
    assert command("restore", tmp_path / "backup").returncode == 0

    moved = open_database(postgres)
    with pytest.raises(SecretUnreadable, match=f"BROKENLY_SECRET_KEY.*the text in {KEY_FILE}") as error:
        read_secret(moved, settings, account.id, "service")
    assert "missing" not in str(error.value)
    advised = Settings(secret_key=(tmp_path / KEY_FILE).read_text())
    assert read_secret(moved, advised, account.id, "service") == "a secret"
