"""Hands one mail to the operator's SMTP server."""

import re
import smtplib
import ssl
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import datetime
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from enum import Enum
from ipaddress import ip_address
from urllib.parse import unquote

from brokenly.model.errors import BrokenlyError
from brokenly.rules.urls import urls

TIMEOUT = 30
# Not urlsplit: people paste passwords that hold a bare /, # or ?.
_URL = re.compile(
    r"(?P<scheme>[a-z+]+)://(?:(?P<sign_in>.*)@)?(?P<host>[\w.-]+|\[[0-9a-f:]+\])(?::(?P<port>\d{1,5}))?/?",
    re.IGNORECASE,
)
# Folding would turn a long List-Unsubscribe into encoded words, which mail providers do not read.
_POLICY = policy.SMTP.clone(refold_source="none", cte_type="7bit")


class Security(Enum):
    """Each with its usual port."""

    PLAIN = 25
    STARTTLS = 587
    TLS = 465


_SCHEMES = {
    "smtp": Security.PLAIN,
    **dict.fromkeys(("smtp+starttls", "smtp+tls", "starttls", "submission", "submit"), Security.STARTTLS),
    **dict.fromkeys(("smtps", "smtp+ssl", "ssl", "submissions"), Security.TLS),
}


class MailServerFault(BrokenlyError):
    """No mail can be sent until the server or its settings are mended."""


class MailRefused(BrokenlyError):
    """The server works, but will not take this mail."""


@dataclass(frozen=True, slots=True)
class Server:
    host: str
    port: int
    security: Security
    user: str = ""
    password: str = field(default="", repr=False)

    @property
    def is_loopback(self) -> bool:
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


@dataclass(frozen=True, slots=True)
class Mail:
    sender: Address
    to: str
    subject: str
    text: str
    html: str
    unsubscribe_url: str
    reference: str
    written_at: datetime


def parse_server(url: str) -> Server:
    parts = _URL.fullmatch(url.strip())
    security = _SCHEMES.get(parts["scheme"].lower()) if parts else None
    if not parts or not security or not 0 < int(parts["port"] or 1) < 2**16:
        raise MailServerFault(
            "BROKENLY_SMTP_URL must look like smtp+starttls://user:password@host:587, "
            "smtps://user:password@host:465 or smtp://host:25."
        )
    port = int(parts["port"] or security.value)
    user, _, password = map(unquote, (parts["sign_in"] or "").partition(":"))
    if not (user + password).isascii():
        raise MailServerFault("BROKENLY_SMTP_URL: the user name and password must be ASCII.")
    security = Security.TLS if port == Security.TLS.value else security
    return Server(parts["host"].strip("[]").lower(), port, security, user, password)


def send(server: Server, mail: Mail) -> None:
    """Blocks. Raises MailRefused or MailServerFault."""
    try:
        with closing(_connect(server, mail.sender.domain)) as connection:
            _sign_in(connection, server)
            _hand_over(connection, server, mail)
            with suppress(OSError):  # the mail has been accepted, and must not go again
                connection.quit()
    except (OSError, UnicodeError) as error:
        raise MailServerFault(
            f"The mail server at {server.host}:{server.port} {_fault(error, server)}"
        ) from None


def _connect(server: Server, our_name: str) -> smtplib.SMTP:
    if server.security is Security.TLS:
        context = ssl.create_default_context()
        return smtplib.SMTP_SSL(server.host, server.port, our_name, timeout=TIMEOUT, context=context)
    return smtplib.SMTP(server.host, server.port, our_name, timeout=TIMEOUT)


def _sign_in(connection: smtplib.SMTP, server: Server) -> None:
    connection.ehlo_or_helo_if_needed()
    may_be_clear = not server.user or (server.is_loopback and connection.has_extn("auth"))
    if server.security is Security.STARTTLS or (server.security is Security.PLAIN and not may_be_clear):
        if not connection.has_extn("starttls"):
            raise smtplib.SMTPNotSupportedError("it offers no STARTTLS, so nothing was sent in the clear")
        connection.starttls(context=ssl.create_default_context())
    if server.user:
        connection.login(server.user, server.password)


def _hand_over(connection: smtplib.SMTP, server: Server, mail: Mail) -> None:
    try:
        connection.send_message(_composed(mail), mail.sender.addr_spec, [mail.to])
    except smtplib.SMTPRecipientsRefused as error:
        answer = _said(*error.recipients[mail.to], server)
        raise MailRefused(f"The mail server refused {mail.to}: {answer}.") from None
    except (smtplib.SMTPDataError, smtplib.SMTPNotSupportedError) as error:
        raise MailRefused(
            f"The mail for {mail.to} was not taken: the server {_fault(error, server)}"
        ) from None


def _composed(mail: Mail) -> EmailMessage:
    message = EmailMessage(_POLICY)
    message["From"], message["To"], message["Subject"] = mail.sender, mail.to, mail.subject
    message["Date"], message["Auto-Submitted"] = mail.written_at, "auto-generated"
    message.set_raw("Message-ID", f"<{mail.reference}@{mail.sender.domain}>")
    if unsubscribe := urls.requestable(mail.unsubscribe_url):
        message.set_raw("List-Unsubscribe", f"<{unsubscribe}>")
        message["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    message.set_content(mail.text, cte="quoted-printable")
    message.add_alternative(mail.html, subtype="html", cte="quoted-printable")
    return message


def _fault(error: Exception, server: Server) -> str:
    match error:
        case smtplib.SMTPAuthenticationError():
            return f"refused the sign-in: {_said(error.smtp_code, error.smtp_error, server)}."
        case smtplib.SMTPResponseException():
            return f"answered {_said(error.smtp_code, error.smtp_error, server)}."
        case ssl.SSLCertVerificationError():
            return f"has a certificate that could not be verified: {error.verify_message.rstrip('.')}."
        case ssl.SSLError():
            return "did not agree on TLS. smtps:// is usual on port 465, and smtp+starttls:// on 587."
        case smtplib.SMTPException():
            return f"could not be used: {str(error).rstrip('.')}."
        case _:
            return f"could not be reached: {getattr(error, 'strerror', None) or error}."


def _said(code: int, words: bytes | str, server: Server) -> str:
    text = words.decode(errors="replace") if isinstance(words, bytes) else words
    text = text.replace(server.password, "***") if server.password else text
    return f"{code} {' '.join(text.split())[:200].rstrip('.')}"
