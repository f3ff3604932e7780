"""Trying the mail server from the account's page."""

from starlette.responses import Response

from brokenly.model.errors import Conflict
from brokenly.net.services.smtp import MailRefused, MailServerFault
from brokenly.report.content import Email
from brokenly.service.notifications.outbox import send_at_once
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.pages.account import action, saved

_WORDS = "Brokenly can send you mail. Digests and alerts will come from this address."
_TEST = Email("A test mail from Brokenly", _WORDS, f"<p>{_WORDS}</p>")


def send_test_mail(visit: PageRequest) -> Response:
    """Only to whoever asks, so that the button cannot pester anyone else."""
    if not visit.user:
        raise Conflict("The demo sends no mail.")
    try:
        send_at_once(visit.settings, visit.user.email, _TEST)
    except (MailServerFault, MailRefused) as fault:
        raise Conflict(str(fault)) from None
    return saved(
        visit, "mail", f"Sent to {visit.user.email}. If it does not arrive, look in your spam folder."
    )


ROUTES = [action("mail/test", send_test_mail)]
