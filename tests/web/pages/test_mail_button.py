import pytest

from brokenly.service.actions.sites import add_site
from brokenly.settings import Settings
from brokenly.store.tables.mail import Channel, Message
from tests.support.mailbox import Mailbox
from tests.support.visitor import EMAIL


@pytest.fixture
def mailbox(app):
    mailbox = Mailbox().open()
    app.state.settings = Settings(smtp_url=mailbox.url, mail_from="links@example.com")
    yield mailbox
    mailbox.close()


async def test_a_test_mail_goes_to_whoever_asks(owner, mailbox):
    page = await owner.press("/account", "Send test mail")
    assert [(mail["to"], mail["subject"]) for mail in mailbox.mails] == [(EMAIL, "A test mail from Brokenly")]
    assert EMAIL in page.texts(".toast")[0]


async def test_the_cause_of_a_failure_is_shown_beside_the_button(owner, mailbox):
    mailbox.unknown.add(EMAIL)
    assert "No such user" in (await owner.press("/account", "Send test mail")).texts("#mail .refusal")[0]
    mailbox.close()
    assert str(mailbox.port) in (await owner.press("/account", "Send test mail")).texts("#mail .refusal")[0]


async def test_there_is_no_button_without_a_mail_server(owner):
    assert (await owner.get("/account")).texts("#mail button") == []


async def test_a_message_that_was_given_up_is_still_told_of(db, account, owner):
    site = add_site(db, account.id, "blog.example")[0]
    about = {"account_id": account.id, "site_id": site.id, "channel": Channel.MAIL, "body": ""}
    with db.write() as session:
        session.add(Message(**about, due_at=None, last_error="550 No such user."))
    assert "550 No such user." in (await owner.get("/account")).text
