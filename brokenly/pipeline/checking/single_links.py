"""Checks links that are on no site, through the same checker, storing nothing."""

import logging
from collections.abc import Sequence

from brokenly.model.findings import CheckResult, DueLink
from brokenly.model.links import LinkKind
from brokenly.model.notices import Notices
from brokenly.model.options import ScanOptions
from brokenly.model.verdict import Verdict
from brokenly.net.http.fetch import Fetcher
from brokenly.net.http.guard import Guard
from brokenly.net.services.amazon import Tokens
from brokenly.pipeline.checking.amazon_api import open_api
from brokenly.pipeline.checking.checker import results_of
from brokenly.pipeline.checking.context import CheckContext
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.settings import Settings
from brokenly.store.accounts.amazon_credentials import operators_keyring

logger = logging.getLogger(__name__)


async def check_links(
    links: Sequence[str], options: ScanOptions, guard: Guard, settings: Settings
) -> list[tuple[CheckResult, Verdict]]:
    """In the order given. A link that is repeated is checked once."""
    ids = {url: place for place, url in enumerate(links)}
    due = [DueLink(place, url, LinkKind.AFFILIATE, target_id=place) for url, place in ids.items()]
    notices = Notices()
    async with Fetcher(options, guard, retry_wait=settings.retry_wait) as fetcher:
        amazon = open_api(fetcher, Tokens(), operators_keyring(settings), settings, notices, {})
        context = CheckContext(fetcher, Classifier(options.patterns), options, amazon=amazon)
        results = {one.link.id: (one, one.verdict) for one in await results_of(context, due) if one.verdict}
    for notice in notices.all():
        logger.warning(notice.message)
    return [results[ids[url]] for url in links]
