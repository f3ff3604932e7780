"""What a form says when it will not do as asked."""

import pytest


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
