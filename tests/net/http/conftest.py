import asyncio

import pytest

from brokenly.model.options import ScanOptions
from brokenly.net.http.guard import Guard
from brokenly.pipeline.checking.single_links import check_links
from brokenly.settings import read_settings


@pytest.fixture
def check_all():
    """The verdicts on some links, with no delay between requests unless one is given."""

    def run(urls, guard=None, **options):
        chosen = ScanOptions(**{"host_delay": 0} | options)
        results = asyncio.run(check_links(urls, chosen, guard or Guard(), read_settings()))
        return [verdict for _, verdict in results]

    return run


@pytest.fixture
def check(check_all):
    return lambda url, guard=None, **options: check_all([url], guard, **options)[0]
