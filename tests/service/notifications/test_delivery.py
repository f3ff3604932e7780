import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlmodel import select

from brokenly.model.verdict import ChangeKind
from brokenly.net.services.smtp import MailServerFault, Security, Server, parse_server
from brokenly.service.notifications import alerts
from brokenly.store.notifications import outbox
from brokenly.store.notifications.subscribers import subscription, unsubscribe
from brokenly.store.tables.mail import Channel, Message
from tests.support.internet import certificate_for
from tests.support.mailbox import text_of

PASSWORD = "s3cr:t/p@ss#"
SIGN_IN = f"ann:{quote(PASSWORD, '')}@"


@pytest.fixture(autouse=True)
def a_link_broke(request):
    if "blog" in request.fixturenames:
        request.getfixturevalue("blog").link("stove", change=ChangeKind.BROKE)


@pytest.fixture
def distant(monkeypatch):
    """A name that is not loopback's, though it leads to the test's own server."""
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **more: look_up("127.0.0.1", *rest, **more))
    return "mail.campfire.test"


@pytest.mark.parametrize(
    ("url", "server"),
    [
        ("smtp://relay", Server("relay", 25, Security.PLAIN)),
        (
            " SMTP+STARTTLS://a%40b.test:p@Mail.test/ ",
            Server("mail.test", 587, Security.STARTTLS, "a@b.test", "p"),
        ),
        ("smtps://a@b.test:p/#?@:@mail.test", Server("mail.test", 465, Security.TLS, "a@b.test", "p/#?@:")),
        ("smtp+ssl://mail.test:2465", Server("mail.test", 2465, Security.TLS)),
        ("smtp://mail.test:465", Server("mail.test", 465, Security.TLS)),
        ("submission://[::1]", Server("::1", 587, Security.STARTTLS)),
    ],
)
def test_server_addresses_are_read_as_people_write_them(url, server):
    assert parse_server(url) == server


@pytest.mark.parametrize(
    "url", ["mail.test", "http://a:hunter2@b", "smtp://a:hunter2", "smtp://a:hunter2@b:99999"]
)
def test_a_bad_server_address_is_named_without_its_password(url):
    with pytest.raises(MailServerFault, match="BROKENLY_SMTP_URL") as raised:
        parse_server(url)
    assert "hunter2" not in str(raised.value)


@given(st.text(st.characters(codec="ascii")))
def test_any_escaped_password_is_read_back(password):
    assert parse_server(f"smtps://ann:{quote(password, '')}@mail.test").password == password


@pytest.mark.parametrize(
    ("scheme", "tls"), [("smtp+starttls", "tls_context"), ("smtps", "ssl_context"), ("smtp", "tls_context")]
)
def test_the_sign_in_is_encrypted(blog, closed_mailbox, distant, scheme, tls):
    mailbox = closed_mailbox.open(PASSWORD, **{tls: certificate_for(distant)})
    blog.use_server(f"{scheme}://{SIGN_IN}{distant}:{mailbox.port}")
    blog.tick()
    assert (len(mailbox.mails), mailbox.sign_ins, blog.backlog) == (1, [("ann", True)], (0, None))


def test_a_password_goes_in_the_clear_only_to_loopback(blog, closed_mailbox, distant):
    mailbox = closed_mailbox.open(PASSWORD)
    blog.use_server(f"smtp://{SIGN_IN}{distant}:{mailbox.port}")
    blog.tick()
    assert not mailbox.sign_ins and "no STARTTLS" in blog.backlog[1]
    blog.use_server(f"smtp://{SIGN_IN}127.0.0.1:{mailbox.port}")
    blog.retry()
    assert (len(mailbox.mails), mailbox.sign_ins) == (1, [("ann", False)])


@pytest.mark.parametrize(("scheme", "tls"), [("smtp+starttls", "tls_context"), ("smtps", "ssl_context")])
def test_a_certificate_for_another_name_gets_nothing(blog, closed_mailbox, scheme, tls):
    mailbox = closed_mailbox.open(PASSWORD, **{tls: certificate_for("other.test")})
    blog.use_server(f"{scheme}://{SIGN_IN}127.0.0.1:{mailbox.port}")
    blog.tick()
    assert not mailbox.sign_ins and not mailbox.mails and "certificate" in blog.backlog[1]


def test_a_wrong_password_is_reported_and_never_shown(blog, closed_mailbox, caplog):
    blog.use_server(f"smtp://ann:hunter2@127.0.0.1:{closed_mailbox.open(PASSWORD).port}")
    blog.tick()
    assert "refused the sign-in" in blog.backlog[1] and "hunter2" not in blog.backlog[1] + caplog.text


def test_a_bad_sender_delays_the_mail_and_names_the_setting(blog, mailbox):
    blog.settings = blog.settings.model_copy(update={"mail_from": "not an address"})
    blog.tick()
    assert blog.backlog[0] == 1 and "BROKENLY_MAIL_FROM" in blog.backlog[1]


@pytest.mark.both_databases
def test_an_outage_of_any_length_delays_mail_and_loses_none(blog, closed_mailbox):
    blog.recipient("bo@example.com")
    blog.tick()
    blog.set(Message, created_at=datetime.now(UTC) - timedelta(days=40))
    waits = []
    for _ in range(3):
        blog.retry()
        with blog.db.read() as session:
            waits.append(min(session.exec(select(Message.due_at))) - datetime.now(UTC))
    assert waits[0] * 3 < waits[1] * 2 < waits[2] * 1.5
    assert blog.backlog[0] == 2 and "could not be reached" in blog.backlog[1]
    closed_mailbox.open()
    blog.tick()
    assert not closed_mailbox.mails
    blog.retry()
    assert (len(closed_mailbox.mails), blog.backlog) == (2, (0, None))


@pytest.mark.both_databases
def test_a_refused_recipient_holds_up_nobody_and_is_given_up_in_the_end(blog, mailbox):
    blog.recipient("bo@example.com")
    mailbox.unknown.add("ann@example.com")
    blog.tick()
    assert [mail["to"] for mail in mailbox.mails] == ["bo@example.com"]
    assert blog.backlog == (1, "The mail server refused ann@example.com: 550 No such user.")
    blog.set(Message, created_at=datetime.now(UTC) - timedelta(days=4))
    blog.retry()
    assert blog.backlog[0] == 0 and "given up" in blog.backlog[1]


def test_a_mail_keeps_its_message_id_when_it_is_sent_again(blog, mailbox):
    mailbox.answer = "451 Try later"
    blog.tick()
    mailbox.answer = "250 OK"
    blog.retry()
    first, second = mailbox.mails
    assert first["message-id"] == second["message-id"] and first["message-id"].endswith("@example.com>")


@pytest.mark.both_databases
def test_a_dead_senders_mail_goes_when_its_lease_ends(blog, mailbox):
    alerts.queue_alerts(blog.db, blog.settings)
    assert outbox.lease(blog.db, [Channel.MAIL])
    blog.tick()
    assert not mailbox.mails
    blog.set(Message, leased_until=datetime.now(UTC))
    blog.tick()
    assert len(mailbox.mails) == 1


@pytest.mark.both_databases
def test_many_senders_at_once_send_each_alert_and_digest_once(blog, mailbox):
    for name in "bcdef":
        blog.recipient(f"{name}@example.com")
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda _: blog.tick(), range(6)))
        blog.digest_falls_due()
        list(threads.map(lambda _: blog.tick(), range(6)))
    kinds = {(mail["to"], "tracked" in text_of(mail)) for mail in mailbox.mails}
    assert len(mailbox.mails) == len(kinds) == 12


def test_mail_offers_one_click_unsubscribe_on_one_line(blog, mailbox):
    blog.tick()
    [mail], url = mailbox.mails, blog.settings.link_to(f"/unsubscribe/{blog.owner.token}")
    assert f"\r\nList-Unsubscribe: <{url}>\r\n".encode() in mailbox.raw[0]
    assert mail["list-unsubscribe-post"] == "List-Unsubscribe=One-Click"
    assert mail["from"] == "Link Watch <watch@example.com>"
    assert url in text_of(mail) and url in mail.get_body(("html",)).get_content()


@pytest.mark.both_databases
def test_unsubscribing_stops_queued_mail_too_and_may_be_repeated(blog, closed_mailbox):
    blog.tick()
    for _ in range(2):
        unsubscribe(blog.db, blog.owner.token)
    blog.link("tent", change=ChangeKind.BROKE)
    blog.tick()
    recipient, site = subscription(blog.db, blog.owner.token)
    assert (blog.backlog, recipient.next_digest_at, site.id) == ((0, None), None, blog.site.id)


def test_mail_goes_with_no_sender_set(blog, mailbox):
    blog.settings = blog.settings.model_copy(update={"mail_from": None})
    blog.tick()
    assert mailbox.mails[0]["from"] == "Brokenly <brokenly@localhost>"
