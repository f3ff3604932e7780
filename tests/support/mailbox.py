"""A real SMTP server on loopback that keeps what it is given."""

import email
import email.policy
import socket

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult


class Mailbox:
    """It has a port from the start, and answers there between `open` and `close`."""

    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.mails, self.raw, self.sign_ins = [], [], []
        self.unknown = set()  # addresses to refuse
        self.answer = "250 OK"
        self._controller = None

    def open(self, password=None, **options):
        def check(server, session, envelope, mechanism, given):
            encrypted = server.transport.get_extra_info("ssl_object") is not None
            self.sign_ins.append((given.login.decode(), encrypted))
            return AuthResult(success=given.password.decode() == password, handled=False)

        if password:
            options |= {"authenticator": check, "auth_require_tls": "tls_context" in options}
        self._controller = Controller(self, "127.0.0.1", self.port, server_hostname="mail.test", **options)
        self._controller.start()
        return self

    def close(self):
        if self._controller:
            self._controller.stop()
            self._controller = None

    @property
    def subjects(self):
        return [mail["subject"] for mail in self.mails]

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.raw.append(envelope.content)
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return self.answer


def text_of(mail):
    return mail.get_body(("plain",)).get_content()
