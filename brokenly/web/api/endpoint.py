"""How a call is declared. Routing, validation and the OpenAPI document all follow from one function:

    @endpoints.add("POST", "/sites/{site_id}/rescan", status=202)
    def rescan_post(caller: Caller, site: Site, body: RescanBody) -> JobData:
        '''Rescan one post.'''

A handler runs off the event loop, and gets what it names:
`caller`; `query`, a `Query` model; `body`, a `Body` model or plain `bytes`;
and what its path names, such as `site` for {site_id}, already found within the caller's account.
It returns a model, which is wrapped in the envelope, or a `Download`.
"""

import inspect
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel

from brokenly.settings import Settings
from brokenly.store.database import Database

MAX_BODY_BYTES = 2**20


class Caller(NamedTuple):
    db: Database
    settings: Settings
    account_id: int
    name: str  # for the record of who changed what


class Download(NamedTuple):
    """A file that is sent as it is read, with no envelope."""

    name: str  # its ending gives the media type
    pieces: Iterator[bytes]


Handler = TypeVar("Handler", bound=Callable[..., BaseModel | Download])


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    handler: Callable[..., BaseModel | Download]
    topic: str
    status: int
    max_body: int

    @cached_property
    def takes(self) -> dict[str, Any]:
        """The type of each of the handler's arguments."""
        return {
            name: kind for name, kind in inspect.get_annotations(self.handler).items() if name != "return"
        }

    @property
    def returns(self) -> Any:
        return inspect.get_annotations(self.handler)["return"]

    @property
    def path_names(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)


class Endpoints(list[Endpoint]):
    """The calls about one topic."""

    def __init__(self, topic: str) -> None:
        self.topic = topic

    def add(
        self, method: str, path: str, status: int = 200, max_body: int = MAX_BODY_BYTES
    ) -> Callable[[Handler], Handler]:
        def declare(handler: Handler) -> Handler:
            self.append(Endpoint(method, path, handler, self.topic, status, max_body))
            return handler

        return declare
