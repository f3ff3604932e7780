"""Names what went wrong with a request."""

import errno
import logging
import ssl

import aiohttp

from brokenly.model.trace import Failure
from brokenly.net.http.resolver import NoSuchName, PrivateAddress
from brokenly.rules.urls.urls import host_of

# OpenSSL's X509_V_ERR_* numbers.
_CERTIFICATE_FAULTS = {
    10: Failure.CERTIFICATE_EXPIRED,
    18: Failure.CERTIFICATE_SELF_SIGNED,
    62: Failure.CERTIFICATE_WRONG_HOST,
    64: Failure.CERTIFICATE_WRONG_HOST,
}
_OUR_SIDE = {errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.EADDRNOTAVAIL, errno.ENETUNREACH}
logger = logging.getLogger(__name__)


def failure_of(error: BaseException, url: str, proxied: bool) -> Failure:
    match error:
        case TimeoutError():
            return Failure.TIMEOUT
        case aiohttp.ClientHttpProxyError() | aiohttp.ClientProxyConnectionError():
            return Failure.PROXY
        case aiohttp.ClientConnectorError() if proxied and error.host.rstrip(".") != host_of(url).strip("[]"):
            return Failure.PROXY  # its name or its certificate, not the link's
        case aiohttp.ClientConnectorCertificateError():
            code = getattr(error.certificate_error, "verify_code", 0)
            return _CERTIFICATE_FAULTS.get(code, Failure.CERTIFICATE_UNVERIFIED)
        case aiohttp.ClientSSLError() | ssl.SSLError():
            return Failure.TLS
        case aiohttp.ClientConnectorDNSError():
            return _lookup_failure(error.os_error)
        case OSError(errno=number) if number in _OUR_SIDE:
            return Failure.LOCAL
        case aiohttp.ClientConnectorError() if not isinstance(error.os_error, ConnectionResetError):
            return Failure.REFUSED
        case aiohttp.ClientConnectionError() | aiohttp.ClientPayloadError() | OSError():
            return Failure.RESET
        case aiohttp.ClientResponseError() | aiohttp.http.HttpProcessingError():
            return Failure.BAD_RESPONSE
    # That includes an address that our libraries refuse: it has passed the parser that browsers use.
    # Feeds, webhooks and YouTube have keys in their addresses, which an error's own text may repeat.
    logger.warning("a request could not be made", extra={"host": host_of(url), "fault": type(error).__name__})
    return Failure.LOCAL


def _lookup_failure(error: OSError) -> Failure:
    if isinstance(error, PrivateAddress):
        return Failure.PRIVATE_ADDRESS
    return Failure.NO_SUCH_HOST if isinstance(error, NoSuchName) else Failure.DNS
