import asyncio
import re
from datetime import timedelta

import pytest
import sqlalchemy as sa
from pydantic import SecretStr

from brokenly.model.errors import Conflict
from brokenly.service.actions import access, subscribers, tokens, users
from brokenly.service.actions.sites import add_site
from brokenly.service.notifications.messages import site_page, site_page_for
from brokenly.store.accounts import access_links
from brokenly.store.accounts.access import users_of
from brokenly.store.accounts.accounts import add_account
from brokenly.store.notifications.subscribers import list_recipients
from brokenly.store.tables.tokens import ApiToken, TokenMaker
from tests.support.mailbox import Mailbox, text_of
from tests.support.visitor import EMAIL, PASSWORD, Page, Visitor

ANN, NEW_PASSWORD = "ann@example.com", "another long password"
CHOSEN = {"password": NEW_PASSWORD, "repeated": NEW_PASSWORD}
BASE = "https://links.example.com"


@pytest.fixture
def mailbox(app, settings):
    mailbox = Mailbox().open()
    app.state.settings = settings.model_copy(update={"smtp_url": SecretStr(mailbox.url), "base_url": BASE})
    yield mailbox
    mailbox.close()


@pytest.fixture
def stranger(app):
    return Visitor(app, origin=BASE)


@pytest.fixture
async def owner(app, user):
    visitor = Visitor(app, origin=BASE)
    await visitor.sign_in()
    return visitor


async def invite(inviter, email=ANN):
    page = await inviter.press("/account", "Invite", email=email)
    return "/invitation/" + page.value("#new-invitation").rpartition("/")[2]


async def filled_in(visitor, path, form="main form", **typed):
    """A form that is open in a tab, and may be sent later, or twice."""
    element = (await visitor.get(path)).html.css(form)[-1].root
    fields = dict(element.form_values()) | typed

    async def send():
        return Page(await visitor.client.post(element.get("action") or path, data=fields))

    return send


async def ask_for_reset(visitor, email=EMAIL):
    path = (await visitor.get("/sign-in")).href("Forgotten")
    return await visitor.press(path, "Send the link", email=email)


def link_in(mail):
    return re.search(rf"{BASE}(\S+)", text_of(mail))[1]


@pytest.mark.both_databases
async def test_an_invitation_makes_one_user_in_the_inviters_account(app, db, stranger):
    client = add_account(db, "client")
    access.add_user(db, client.id, EMAIL, PASSWORD)
    owner = Visitor(app)
    await owner.sign_in()
    link = await invite(owner, " Ann@Example.com ")
    waiting = await owner.get("/account")
    assert "Invited" in waiting.texts("#users li")[1] and link not in waiting.response.text
    assert (await stranger.press(link, "Join", password="short", repeated="short")).status == 400
    assert (await stranger.press(link, "Join", email="other@example.com", **CHOSEN)).path == "/"
    assert [user.email for user in users_of(db, client.id)] == [ANN, EMAIL]
    assert (await stranger.get("/account")).texts("#users .title") == [ANN, EMAIL]
    assert (await Visitor(app).get(link)).status == 404
    assert "already" in (await owner.press("/account", "Invite", email=ANN)).texts(".refusal")[0]


async def test_an_invitation_ends_when_replaced_withdrawn_or_old(owner, stranger, monkeypatch):
    first, second = await invite(owner), await invite(owner)
    assert [(await stranger.get(link)).status for link in (first, second)] == [404, 200]
    assert (await stranger.get(second.replace("invitation", "reset"))).status == 404
    await owner.press("/account", "Withdraw")
    assert (await stranger.get(second)).status == 404
    monkeypatch.setattr(users, "INVITATION_LIFE", timedelta(0))
    assert (await owner.press("/account", "Invite", email=ANN)).texts("#users .title") == [EMAIL]


async def test_open_invitations_are_limited(owner, monkeypatch):
    monkeypatch.setattr(access_links, "MOST_INVITATIONS", 1)
    await invite(owner)
    assert (await owner.press("/account", "Invite", email="bob@example.com")).status == 409


async def test_an_invitation_cannot_take_over_another_accounts_user(app, db, owner, stranger):
    access.add_user(db, add_account(db, "rival").id, ANN, PASSWORD)
    assert (await stranger.press(await invite(owner), "Join", **CHOSEN)).status == 409
    assert (await Visitor(app).sign_in(ANN, PASSWORD)).path == "/"


async def test_an_invitation_is_mailed_once_and_shown_even_if_that_fails(mailbox, owner):
    send = await filled_in(owner, "/account", "#users form", email=ANN)
    links = {(await send()).value("#new-invitation") for _ in range(2)}
    assert [(mail["to"], {BASE + link_in(mail)}) for mail in mailbox.mails] == [(ANN, links)]
    mailbox.close()
    page = await owner.press("/account", "Invite", email="bob@example.com")
    assert "was not mailed" in page.text and page.value("#new-invitation")


@pytest.mark.both_databases
async def test_removing_a_user_ends_all_that_let_them_in(app, db, account, owner, stranger):
    ann, site = Visitor(app), add_site(db, account.id, "blog.example")[0]
    await ann.press(await invite(owner), "Join", **CHOSEN)
    hers = (await ann.press("/account", "Create token", name="Hers")).value("#new-token")
    his = (await owner.press("/account", "Create token", name="His")).value("#new-token")
    operators = tokens.create_token(db, account.id, "Deploys")
    invitation, recipient = await invite(ann, "friend@example.com"), subscribers.add_recipient(db, site, ANN)
    page = await owner.get("/account")
    makers = [re.search("by (.*) ·", row)[1] for row in page.texts("#tokens li")]
    assert makers == [ANN, EMAIL, "the operator"]

    assert (await owner.get(page.href("Remove"))).texts("main .title") == ["Hers"]
    assert (await owner.press(page.href("Remove"), "Remove user")).texts("#users .title") == [EMAIL]
    assert (await ann.get("/")).path == "/sign-in"
    for token, status in ((hers, 401), (his, 200), (operators, 200)):
        answer = await stranger.client.get("/v1/sites", headers={"authorization": f"Bearer {token}"})
        assert answer.status_code == status
    for path in (invitation, f"/share/{recipient.view_token}"):
        assert (await stranger.get(path)).status == 404


async def test_a_removed_user_may_stay_a_recipient(db, account, owner, stranger):
    ann = access.add_user(db, account.id, ANN, PASSWORD)
    recipient = subscribers.add_recipient(db, add_site(db, account.id, "blog.example")[0], ANN)
    await owner.press(f"/account/users/{ann.id}/remove", "Remove user", keep_mail="on")
    assert (await stranger.get(f"/share/{recipient.view_token}")).status == 200


@pytest.mark.both_databases
def test_a_token_of_unknown_maker_ends_with_anyone_who_could_have_made_it(db, account):
    tokens.create_token(db, account.id, "Before she came")
    ann = access.add_user(db, account.id, ANN, PASSWORD)
    tokens.create_token(db, account.id, "After she came")
    elsewhere = tokens.create_token(db, add_account(db, "rival").id, "Elsewhere")
    with db.write() as session:
        session.connection().execute(sa.update(ApiToken).values(maker=TokenMaker.UNKNOWN))
    assert [token.name for token in users.remove(db, ann).tokens] == ["After she came"]
    assert [token.name for token in tokens.list_tokens(db, account.id)] == ["Before she came"]
    assert tokens.authenticate(db, elsewhere)


async def test_the_web_never_leaves_an_account_with_no_user(db, account, owner, user):
    assert (await owner.post(f"/account/users/{user.id}/remove")).status == 409
    ann = access.add_user(db, account.id, ANN, PASSWORD)
    users.remove(db, ann, by=user)
    with pytest.raises(Conflict):
        users.remove(db, user, by=ann)
    assert [one.email for one in users_of(db, account.id)] == [EMAIL]


async def test_the_command_line_invites_and_ties_a_token_to_a_user(db, command, stranger):
    link = command("user", "invite", ANN, "--account", "client").stdout.strip()
    await stranger.press(link.removeprefix("http://127.0.0.1:8000"), "Join", **CHOSEN)
    token = command("token", "create", "--user", ANN, "--name", "Hers").stdout.strip()
    assert tokens.authenticate(db, token).account_id == access.user_named(db, ANN).account_id
    assert ANN in command("token", "list", "--account", "client").stdout
    assert "Revoked the token “Hers”" in command("user", "remove", ANN).stdout
    assert not tokens.authenticate(db, token)


@pytest.mark.both_databases
async def test_neither_a_reload_nor_a_double_click_makes_a_second_token(db, account, owner):
    send = await filled_in(owner, "/account", "#tokens form", name="Reports")
    first, second = await send(), await send()
    assert first.value("#new-token") == second.value("#new-token")
    assert second.response.request.method == "GET"
    assert not (await owner.get(second.path)).texts("#new-token")
    assert len(tokens.list_tokens(db, account.id)) == 1


@pytest.mark.both_databases
async def test_a_forgotten_password_is_reset_by_mail(app, mailbox, owner, stranger):
    for _ in range(5):
        await stranger.sign_in(password="wrong")
    for _ in range(2):
        await ask_for_reset(Visitor(app, origin="https://elsewhere.example"), EMAIL.upper())
    link, other = map(link_in, mailbox.mails)
    await Visitor(app).get(link)  # as a mail scanner does
    assert (await stranger.press(link, "Change password", **CHOSEN)).path == "/"
    assert (await owner.get("/")).path == "/sign-in"
    assert [(await Visitor(app).get(path)).status for path in (link, other)] == [404, 404]
    assert (await owner.sign_in()).status == 400
    assert (await owner.sign_in(password=NEW_PASSWORD)).path == "/"


async def test_asking_shows_nobody_who_is_a_user_and_floods_no_mailbox(mailbox, user, stranger):
    answers = {(await ask_for_reset(stranger, email)).text for email in [ANN, *[EMAIL] * 5]}
    assert len(answers) == 1
    assert [mail["to"] for mail in mailbox.mails] == [EMAIL] * 3


async def test_a_reset_link_expires(mailbox, user, stranger, monkeypatch):
    monkeypatch.setattr(users, "RESET_LIFE", timedelta(0))
    await ask_for_reset(stranger)
    assert (await stranger.get(link_in(mailbox.mails[0]))).status == 404


async def test_links_that_could_not_be_mailed_do_not_count(mailbox, user, stranger, caplog):
    mailbox.close()
    for _ in range(3):
        await ask_for_reset(stranger)
    assert "was not sent" in caplog.text
    mailbox.open()
    await ask_for_reset(stranger)
    assert len(mailbox.mails) == 1


async def test_without_mail_the_page_says_who_can_help(stranger):
    page = await stranger.get("/forgotten")
    assert "brokenly user password" in page.text and not page.texts("main button")


@pytest.mark.parametrize("first_answer", ["taken", "dropped", "late"])
@pytest.mark.parametrize("kind", ["setup", "invitation"])
async def test_a_double_click_on_a_one_time_form_signs_in(db, account, stranger, kind, first_answer):
    path = access.setup_path(db) if kind == "setup" else users.invite(db, account.id, ANN).path
    send = await filled_in(stranger, path, email=ANN, **CHOSEN)
    before = stranger.client.cookies["brokenly_session"]
    if first_answer == "late":
        pages = await asyncio.gather(send(), send())
    else:
        await send()
        if first_answer == "dropped":
            stranger.client.cookies.set("brokenly_session", before, "links.example.com")
        pages = [await send()]
    assert {(page.status, page.path) for page in pages} == {(200, "/")}
    assert len(users_of(db, account.id)) == 1


async def test_a_spent_link_lets_nobody_else_in(app, db, stranger):
    path = access.setup_path(db)
    late = await filled_in(stranger, path, email=EMAIL, **CHOSEN)
    await Visitor(app).press(path, "Create user", email=EMAIL, password=PASSWORD, repeated=PASSWORD)
    assert (await late()).status == 404
    assert (await stranger.get("/")).path == "/sign-in"


async def test_a_second_sign_in_tab_goes_on_and_spoils_no_other_tab(stranger, user):
    second_tab = await filled_in(stranger, "/sign-in?next=/jobs", email=EMAIL, password=PASSWORD)
    await stranger.sign_in()
    first_tab = await filled_in(stranger, "/account", "#timezone form")
    page = await second_tab()
    assert (page.status, page.path) == (200, "/jobs")
    await stranger.sign_in()
    assert (await first_tab()).status == 200


async def test_an_expired_sign_in_form_is_offered_again(stranger, user):
    send = await filled_in(stranger, "/sign-in", email=EMAIL, password=PASSWORD)
    stranger.client.cookies.clear()
    page = await send()
    assert (await stranger.get("/")).path == "/sign-in"
    assert (page.value("[name=email]"), "once more" in page.text) == (EMAIL, True)
    again = await stranger.post("/sign-in", csrf=page.value("[name=csrf]"), email=EMAIL, password=PASSWORD)
    assert again.path == "/"


def test_a_user_at_an_international_domain_is_known_as_a_recipient(db, settings, account):
    site, address = add_site(db, account.id, "blog.example")[0], "anna@bücher.example.com"
    anna, recipient = (
        access.add_user(db, account.id, address, PASSWORD),
        subscribers.add_recipient(db, site, address),
    )
    assert site_page_for(db, settings, site, recipient) == site_page(settings, site)
    users.remove(db, anna)
    assert list_recipients(db, site.id) == []
