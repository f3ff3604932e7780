import pytest
from pydantic import SecretStr

from brokenly.service.actions.sites import add_site
from brokenly.store.accounts.credentials import save_secret, secret_names
from brokenly.store.sites import delete_site
from brokenly.store.tables.credentials import SiteSecret
from brokenly.store.tables.feeds import feed_secret_name


@pytest.mark.both_databases
def test_a_deleted_site_takes_its_own_secrets_and_no_others(db, settings, account):
    settings = settings.model_copy(update={"secret_key": SecretStr("a long phrase")})
    gone, kept = (add_site(db, account.id, domain)[0] for domain in ("gone-blog.com", "kept-blog.com"))
    others = {feed_secret_name(gone.id), *(kind.of(kept.id) for kind in SiteSecret)}
    for name in (*others, *(kind.of(gone.id) for kind in SiteSecret)):
        save_secret(db, settings, account.id, name, "a secret")

    delete_site(db, gone.id)

    assert set(secret_names(db, account.id)) == others
