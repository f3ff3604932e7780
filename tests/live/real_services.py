"""Whether the real Amazon, Google, Slack and DNS behave as our stand-ins do.

This file runs only when it is named, and each test only if its variables are set: see docs/deploying.md.
"""

import os
import secrets
from pathlib import Path

import orjson
import pytest

from brokenly.model.options import ScanOptions
from brokenly.model.trace import Settled
from brokenly.net.http.fetch import Fetcher
from brokenly.net.http.guard import Guard
from brokenly.net.http.resolver import GuardedResolver, NoSuchName
from brokenly.net.services import amazon, ga4, webhook
from brokenly.report.alert import slack_message
from brokenly.report.content import Content
from brokenly.rules.amazon.api import Unsettled
from brokenly.rules.amazon.credentials import checked_credential
from brokenly.rules.traffic.ga4 import parse_key, parse_property


@pytest.fixture(scope="session", autouse=True)
def clean_environment():
    """In place of the usual one, since these need the machine's own proxies and authorities."""


def given(*names):
    if missing := [name for name in names if not os.environ.get(name)]:
        pytest.skip(f"set {', '.join(missing)}")
    return [os.environ[name] for name in names]


@pytest.fixture
async def fetcher():
    async with Fetcher(ScanOptions(), Guard()) as opened:
        yield opened


@pytest.fixture
def ask_amazon(fetcher):
    credential_id, secret, tag, asin = given(
        "LIVE_AMAZON_ID", "LIVE_AMAZON_SECRET", "LIVE_AMAZON_TAG", "LIVE_AMAZON_ASIN"
    )
    store = os.environ.get("LIVE_AMAZON_STORE", "amazon.com")

    async def ask(secret=secret):
        credential = checked_credential(credential_id, secret, os.environ.get("LIVE_AMAZON_VERSION", ""))
        client = amazon.CreatorsClient(fetcher, amazon.Tokens(), retry_wait=1)
        return (await client.get_items(credential, store, tag, [asin]))[asin]

    return ask


async def test_amazon_states_a_products_stock(ask_amazon):
    assert await ask_amazon() is Settled.IN_STOCK


async def test_amazon_refuses_a_wrong_secret(ask_amazon):
    with pytest.raises(amazon.CallFailed) as failed:
        await ask_amazon("not-the-secret")
    assert failed.value.cause is Unsettled.BAD_CREDENTIAL


async def test_google_gives_page_views_with_the_most_viewed_first(fetcher):
    key_file, property_id = given("LIVE_GA4_KEY_FILE", "LIVE_GA4_PROPERTY")
    key = parse_key(Path(key_file).read_bytes())  # noqa: ASYNC240
    rows = [row async for row in ga4.page_views(fetcher, key, parse_property(property_id))]
    views = [count for _, _, count in rows]
    assert any(host and path.startswith("/") for host, path, _ in rows)
    assert views == sorted(views, reverse=True)


async def test_slack_takes_an_alert_and_refuses_an_empty_one():
    [url] = given("LIVE_SLACK_URL")
    alert = slack_message(Content("example.com", "https://example.com/", "this is one of Brokenly's tests"))
    await webhook.post(url, orjson.dumps(alert).decode(), "test", None, allow_private=False)
    with pytest.raises(webhook.WebhookFailed, match="HTTP 400"):
        await webhook.post(url, "{}", "test", None, allow_private=False)


async def test_dns_tells_a_name_that_exists_from_one_that_does_not():
    given("LIVE_DNS")
    resolver = GuardedResolver(Guard())
    assert await resolver.resolve("example.com", 443)
    with pytest.raises(NoSuchName):
        await resolver.resolve(f"{secrets.token_hex(24)}.com", 443)
