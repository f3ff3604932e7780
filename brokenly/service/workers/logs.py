"""Structured logs on standard error: JSON lines, or columns on a terminal."""

import logging
import sys

import structlog
from structlog.typing import Processor

# At their INFO level these repeat every tick, or quote addresses that hold tokens.
_QUIET = {"apscheduler": logging.ERROR, "httpx": logging.WARNING, "procrastinate": logging.WARNING}
_QUIET |= {"uvicorn": logging.WARNING, "alembic": logging.WARNING}


def start_logging() -> None:
    render: Processor = (
        structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[
                structlog.stdlib.add_log_level,
                structlog.stdlib.add_logger_name,
                structlog.stdlib.ExtraAdder(),
                structlog.processors.TimeStamper("iso"),
                structlog.processors.format_exc_info,  # a plain traceback, which shows no variables
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                render,
            ]
        )
    )
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    for name, level in _QUIET.items():
        logging.getLogger(name).setLevel(level)
