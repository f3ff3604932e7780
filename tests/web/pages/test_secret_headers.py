from brokenly.store.accounts.secret_headers import secret_headers_of


async def test_headers_are_saved_and_deleted_and_never_shown(owner, base, blog, db, settings):
    path = base + "/settings"
    refused = await owner.press(path, "Save headers", headers="X-Key sesame")
    assert "needs a name and a value" in refused.text
    saved = await owner.press(path, "Save headers", headers="X-Key: sesame\r\nX-Other: 2")
    assert "X-Key, X-Other" in saved.text
    assert "sesame" not in refused.html.get() + saved.html.get()
    assert secret_headers_of(db, settings, blog.site).values == {"X-Key": "sesame", "X-Other": "2"}
    assert "X-Other" not in (await owner.press(path, "Delete headers")).text
