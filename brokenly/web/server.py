"""Serves an app until a signal, with other work beside it."""

import signal
import socket
from collections.abc import Coroutine
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from brokenly.model.errors import InvalidInput
from brokenly.service.workers.background import in_background
from brokenly.service.workers.signals import INTERRUPTIONS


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


async def serve(app: ASGIApp, listener: socket.socket, beside: Coroutine[Any, Any, None]) -> None:
    # No access log: share, set-up and unsubscribe addresses are secrets.
    config = uvicorn.Config(
        app, log_config=None, access_log=False, server_header=False, timeout_graceful_shutdown=5
    )
    server = uvicorn.Server(config)

    def stop(*_: object) -> None:
        server.should_exit = True

    # uvicorn raises the signal again when it is done, and jobs must be handed back before the process ends.
    for interruption in INTERRUPTIONS:
        signal.signal(interruption, stop)
    with in_background(beside, on_end=stop):
        await server.serve([listener])
