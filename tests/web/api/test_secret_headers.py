from brokenly.store.accounts.credentials import KEY_FILE
from tests.support.api import data, error


def test_values_go_in_and_never_come_out(api):
    path = f"/sites/{data(api.post('/sites', json={'domain': 'blog.example'}), 201)['id']}/headers"
    saved = api.put(path, json={"headers": [{"name": "X-Key", "value": "sesame"}]})
    refused = api.put(path, json={"headers": [{"name": "Host", "value": "sesame"}]})
    assert error(refused, 400)["field"] == "headers"
    assert data(api.get(path))["names"] == data(saved)["names"] == ["X-Key"]
    assert "sesame" not in saved.text + refused.text
    assert data(api.delete(path)) == {"names": [], "saved_at": None, "problem": None}


def test_a_changed_key_is_named_as_the_cause(api, settings):
    path = f"/sites/{data(api.post('/sites', json={'domain': 'blog.example'}), 201)['id']}"
    data(api.put(f"{path}/headers", json={"headers": [{"name": "X-Key", "value": "sesame"}]}))
    (settings.data_dir / KEY_FILE).unlink()
    refused = api.put(f"{path}/wordpress", json={"user": "ann", "password": "abcd efgh"})
    assert "BROKENLY_SECRET_KEY" in error(refused, 409)["message"]
