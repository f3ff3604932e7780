"""Serves an app until a signal, with other work beside it."""

import gc
import os
import signal
import socket
from collections.abc import Coroutine
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from brokenly.model.errors import InvalidInput
from brokenly.service.workers.background import in_background
from brokenly.service.workers.signals import INTERRUPTIONS

_LOOPBACK = "127.0.0.1,::1"
_PRIVATE = f"{_LOOPBACK},10.0.0.0/8,100.64.0.0/10,169.254.0.0/16,172.16.0.0/12,192.168.0.0/16,fc00::/7"


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=512)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InvalidInput(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --host or --port."
        ) from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def trusted_proxies() -> str:
    """To uvicorn, `*` makes the visitor a proxy too, who can then claim any address."""
    return (os.environ.get("FORWARDED_ALLOW_IPS") or _LOOPBACK).replace("*", _PRIVATE)


async def serve(app: ASGIApp, listener: socket.socket, beside: Coroutine[Any, Any, None]) -> None:
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # share, set-up and unsubscribe addresses are secrets
        server_header=False,
        forwarded_allow_ips=trusted_proxies(),
        timeout_graceful_shutdown=5,
    )
    server = uvicorn.Server(config)
    # Templates leave cycles. Many small collections, since one large one stops a page for 30 ms.
    gc.set_threshold(10_000, 1, 200)

    def stop(*_: object) -> None:
        server.should_exit = True

    # uvicorn raises the signal again when it is done, and jobs must be handed back before the process ends.
    for interruption in INTERRUPTIONS:
        signal.signal(interruption, stop)
    with in_background(beside, on_end=stop):
        await server.serve([listener])
