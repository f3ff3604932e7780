"""What a form says when it will not do as asked."""

import pytest

from brokenly.store.sites import list_sites
from brokenly.web.app import create_app
from tests.support.visitor import Visitor


@pytest.mark.parametrize(
    ("section", "name", "typed"),
    [
        *(("#scanning", name, "-1") for name in ("max_pages", "max_checks", "concurrency", "per_host")),
        *(("#scanning", name, "soon") for name in ("host_delay", "connections", "timeout")),
        *(("#paths", name, "/" + "a" * 600) for name in ("include", "exclude", "patterns")),
        *(("#alerts", name, "hooks") for name in ("webhook_url", "slack_url")),
        ("#schedule", "interval", "often"),
        ("#recipients", "digest", "often"),
    ],
    ids=lambda text: text[:12],
)
async def test_a_field_is_called_by_its_label(owner, base, section, name, typed):
    button = "Add recipient" if section == "#recipients" else "Save"
    page = await owner.press(f"{base}/settings", button, section, **{name: typed})
    [label], [refusal] = page.texts(f"label[for={name}-field]"), page.texts(".refusal")
    assert refusal.startswith(f"{label}: ")
    assert not [text for text in page.texts(".hint") if text.startswith(f"{name}:")]


async def test_the_demo_says_why_it_cannot_scan_your_site(db, settings, account):
    visitor = Visitor(create_app(db, settings, demo_account_id=account.id))
    page = await visitor.press("/", "Add site", domain="my-own-blog.com")
    assert "brokenly serve" in page.texts(".refusal")[0]
    assert list_sites(db, account.id)[0] == []
