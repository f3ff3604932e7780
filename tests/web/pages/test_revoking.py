"""What becomes of an approved WordPress password when its site is disconnected or deleted."""

import json

import pytest

from brokenly.model.fixing import Login
from brokenly.service.actions.sites import add_site
from brokenly.store.accounts import wordpress_logins
from brokenly.store.sites import list_sites
from tests.support.api import client_for, data
from tests.support.internet import SITE, Reply

PASSWORDS = f"{SITE}/wp-json/wp/v2/users/me/application-passwords"
NOT_REVOKED = "could not be revoked"


@pytest.fixture
def site(db, settings, account, internet):
    site, _ = add_site(db, account.id, SITE)
    login = Login(root=f"{SITE}/wp-json", user="admin", password="approved", issued=True)
    wordpress_logins.save_login(db, settings, site, login)
    return site


def answer(internet, reply):
    internet.routes |= {f"{PASSWORDS}/introspect": reply, f"{PASSWORDS}/its-uuid": reply}


@pytest.fixture(params=["web", "api", "command"])
def delete(request, app, db, account, owner, command, site):
    """Gives what its user is told."""

    async def by_that_way():
        if request.param == "web":
            page = await owner.press(f"/sites/{site.id}/settings", "Delete site", confirmation=site.name)
            return page.text
        if request.param == "api":
            return data(client_for(app, db, account).delete(f"/sites/{site.id}"))["problem"] or ""
        return command("site", "remove", SITE, "--yes").stderr

    return by_that_way


async def test_deleting_a_site_revokes_its_password(internet, delete):
    answer(internet, Reply(200, json.dumps({"uuid": "its-uuid"})))
    assert NOT_REVOKED not in await delete()
    assert internet.asked()[-1].startswith(f"{PASSWORDS}/its-uuid?_method=DELETE")


@pytest.mark.parametrize("reply", [Reply(403, "No"), Reply(200, "[]")], ids=["refused", "odd"])
async def test_a_failed_revocation_is_said_and_the_site_still_goes(db, account, internet, delete, reply):
    answer(internet, reply)
    assert NOT_REVOKED in await delete()
    assert list_sites(db, account.id) == ([], 0)


async def test_disconnecting_says_that_the_password_may_still_work(db, owner, internet, site):
    answer(internet, Reply(403, "No"))
    page = await owner.press(f"/sites/{site.id}/settings", "Disconnect", "#wordpress")
    assert NOT_REVOKED in page.texts(".toast.refused")[0]
    assert not wordpress_logins.saved_at(db, site)
