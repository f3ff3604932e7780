"""Driven by the pages' own forms, so that a new field is tested without being named here."""

import pytest

from tests.support.visitor import STOVE

ODD_VALUES = ("a\x00b", "9" * 30, "http://[\r\nx: y")


@pytest.mark.both_databases
async def test_no_field_of_any_form_can_cause_a_server_error(owner, blog, base):
    link = f"{base}/links/{blog.links[STOVE]['id']}"
    forms = {
        form.attrib["action"]: form
        for path in ("/", "/sign-in", "/account", f"{base}/settings", f"{base}/ids", link)
        for form in (await owner.get(path)).html.css("form[method=post]")
    }
    assert len(forms) > 15
    for action, form in forms.items():
        for name in sorted({*form.css("[name]::attr(name)").getall()} - {"csrf"}):
            for value in ODD_VALUES:
                sent = dict(form.root.form_values()) | {name: value}
                answer = await owner.client.post(action, data=sent, follow_redirects=False)
                assert answer.status_code in (200, 303, 400, 409, 429), (action, name, value)
    assert (await owner.get("/account")).path == "/account"  # no answer was a mere redirect to sign in
