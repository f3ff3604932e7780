"""What the stages of one job share."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from brokenly.model.notices import Notices
from brokenly.model.options import ScanOptions
from brokenly.net.http.fetch import Fetcher
from brokenly.net.http.pacing import Hosts
from brokenly.net.services.amazon import Tokens
from brokenly.pipeline.checking.amazon_api import AmazonApi
from brokenly.pipeline.sources.website.own_site import OwnSite
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.settings import Settings
from brokenly.store.database import Database
from brokenly.store.scanning.claims import Claim
from brokenly.store.tables.jobs import Job
from brokenly.store.tables.sites import Site

if TYPE_CHECKING:
    from brokenly.pipeline.sources.website.survey import Survey

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class WorkerContext:
    """What the jobs of one process share."""

    db: Database
    settings: Settings
    hosts: Hosts = field(default_factory=Hosts)
    amazon_tokens: Tokens = field(default_factory=Tokens)
    has_spare_core: bool = False  # for a scan to read its pages on


@dataclass(frozen=True, slots=True)
class Run:
    claim: Claim
    job: Job
    site: Site
    options: ScanOptions
    settings: Settings
    fetcher: Fetcher
    classifier: Classifier
    own: OwnSite
    notices: Notices
    store_thread: Executor
    amazon: AmazonApi | None
    own_ids: dict[str, list[str]]  # by scope; a job learns more as it goes
    survey: "asyncio.Task[Survey] | None" = None  # under way from the start, if a website is to be crawled
    links_stored: asyncio.Event = field(default_factory=asyncio.Event)  # set as a source stores more

    async def store(self, call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Database calls run off the event loop, in order, and to their end even if the job is stopped."""
        loop = asyncio.get_running_loop()
        return await asyncio.shield(loop.run_in_executor(self.store_thread, partial(call, *args, **kwargs)))
