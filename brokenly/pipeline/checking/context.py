"""What checking works with."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from brokenly.model.options import ScanOptions
from brokenly.model.trace import Trace
from brokenly.net.http.fetch import Fetcher
from brokenly.pipeline.checking.amazon_api import AmazonApi
from brokenly.pipeline.checking.sibling_looks import SiblingLooks
from brokenly.pipeline.concurrency.once import Once
from brokenly.pipeline.sources.website.own_site import OwnSite
from brokenly.rules.affiliate.classifier import Classifier

if TYPE_CHECKING:
    from brokenly.pipeline.feeds.job_feeds import JobFeeds


@dataclass(frozen=True, slots=True)
class CheckContext:
    fetcher: Fetcher
    classifier: Classifier
    options: ScanOptions
    own: OwnSite | None = None  # None: the links are on no site, and each is judged whatever it is
    amazon: AmazonApi | None = None
    own_ids: dict[str, list[str]] = field(default_factory=dict)  # by scope; a job learns more as it goes
    feeds: "JobFeeds | None" = None
    is_list: bool = False  # which may be a pasted newsletter, with its link to unsubscribe
    made_up_answers: Once[str, Trace] = field(default_factory=Once)  # by host
    sibling_looks: SiblingLooks | None = None  # None: each product is looked at afresh

    def is_own(self, url: str) -> bool:
        return self.own is not None and self.own.holds(url)
