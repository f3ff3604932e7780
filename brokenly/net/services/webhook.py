"""Posts JSON to a webhook or to Slack, through the same guard as every other request."""

import hmac
import time

from brokenly.model.errors import BrokenlyError
from brokenly.model.options import ScanOptions
from brokenly.model.trace import Failure
from brokenly.net.http.body import Reading
from brokenly.net.http.fetch import Fetcher
from brokenly.net.http.guard import Guard
from brokenly.rules.urls import urls

_OPTIONS = ScanOptions(timeout=15)
_LITTLE = Reading(limit=4096)


class WebhookFailed(BrokenlyError):
    """Names only the host, since the rest of a webhook's URL is often its secret."""


async def post(url: str, body: str, reference: str, secret: str | None, allow_private: bool) -> None:
    headers = {"Content-Type": "application/json", "Accept": "*/*", "X-Brokenly-Delivery": reference}
    if secret:
        moment = str(int(time.time()))
        signature = hmac.new(secret.encode(), f"{moment}.{body}".encode(), "sha256").hexdigest()
        headers |= {"X-Brokenly-Timestamp": moment, "X-Brokenly-Signature": f"sha256={signature}"}
    async with Fetcher(_OPTIONS, Guard(allow_private=allow_private)) as fetcher:
        answer = await fetcher.fetch(url, _LITTLE, headers, body.encode(), attempts=1)
    if answer.status and 200 <= answer.status < 300:  # it was taken, even if its answer then broke off
        return
    if answer.failure is Failure.PRIVATE_ADDRESS:
        cause = "is a private address, which only BROKENLY_ALLOW_PRIVATE permits"
    elif answer.failure:
        cause = f"could not be reached ({answer.failure.words})"
    else:
        cause = f"answered HTTP {answer.status}"
    raise WebhookFailed(f"The webhook at {urls.host_of(url)} {cause}.")
