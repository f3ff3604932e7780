"""Names what went wrong with a request."""

import errno
import socket
import ssl

import aiohttp
import httpx
from isal.igzip_lib import IsalError

from brokenly.model.trace import Failure
from brokenly.net.guard import PrivateAddress

# OpenSSL's X509_V_ERR_* numbers.
_CERTIFICATE_FAULTS = {
    10: Failure.CERTIFICATE_EXPIRED,
    18: Failure.CERTIFICATE_SELF_SIGNED,
    62: Failure.CERTIFICATE_WRONG_HOST,
    64: Failure.CERTIFICATE_WRONG_HOST,
}
_OUR_SIDE = {errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.EADDRNOTAVAIL, errno.ENETUNREACH}
_NO_SUCH_NAME = {socket.EAI_NONAME, socket.EAI_NODATA}


def failure_of(error: BaseException, proxied: bool) -> Failure:
    if isinstance(error, httpx.TransportError) and error.__cause__:
        error = error.__cause__
    match error:
        case TimeoutError():
            return Failure.TIMEOUT
        case aiohttp.ClientHttpProxyError() | aiohttp.ClientProxyConnectionError():
            return Failure.PROXY
        case aiohttp.ClientConnectorCertificateError():
            code = getattr(error.certificate_error, "verify_code", 0)
            return _CERTIFICATE_FAULTS.get(code, Failure.CERTIFICATE_UNVERIFIED)
        case aiohttp.ClientSSLError() | ssl.SSLError():
            return Failure.TLS
        case aiohttp.ClientConnectorDNSError():
            # Behind a proxy, the only name that we look up is the proxy's.
            return Failure.PROXY if proxied else _lookup_failure(error.os_error)
        case OSError(errno=number) if number in _OUR_SIDE:
            return Failure.LOCAL
        case aiohttp.ClientConnectorError() if not isinstance(error.os_error, ConnectionResetError):
            return Failure.REFUSED
        case aiohttp.ClientConnectionError() | aiohttp.ClientPayloadError() | OSError():
            return Failure.RESET
        case aiohttp.ClientResponseError() | aiohttp.http.HttpProcessingError():
            return Failure.BAD_RESPONSE
        case IsalError():
            return Failure.BAD_RESPONSE
        case httpx.InvalidURL() | ValueError():
            return Failure.BAD_URL
    return Failure.LOCAL


def _lookup_failure(error: OSError) -> Failure:
    if isinstance(error, PrivateAddress):
        return Failure.PRIVATE_ADDRESS
    return Failure.NO_SUCH_HOST if error.errno in _NO_SUCH_NAME else Failure.DNS
