import os
import re
import subprocess
from pathlib import Path

from starlette.routing import compile_path

from brokenly.service.actions.tokens import create_token
from brokenly.web.api.calls import ENDPOINTS
from brokenly.web.api.envelope import STATUS_OF
from tests.support.google import Google, key_file

MANUAL = (Path(__file__).parents[3] / "docs" / "api.md").read_text()


def endpoint_at(method, path):
    matching = [e for e in ENDPOINTS if e.method == method and compile_path(f"/v1{e.path}")[0].match(path)]
    return min(matching, key=lambda endpoint: len(endpoint.path_names), default=None)


def test_every_call_has_a_curl_example_that_works(app, listen, db, account, blog, internet, tmp_path):
    called = set()
    Google(internet, [("myblog.example", "/tents/", 40)])
    internet.routes["https://tools.example/hooks/brokenly"] = "ok"
    (tmp_path / "key.json").write_bytes(key_file())
    (tmp_path / "views.csv").write_text("Page,Views\n/tents/,40\n")

    async def recording(scope, receive, send):
        called.add(endpoint_at(scope["method"], scope["path"]))
        await app(scope, receive, send)

    environment = os.environ | {"API": listen(recording), "TOKEN": create_token(db, account.id, "manual")}
    blocks = "".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL))
    for example in blocks.replace("\\\n", "").splitlines():
        line = ["sh", "-c", f"{example} --silent --show-error --fail-with-body"]
        done = subprocess.run(
            line, env=environment, cwd=tmp_path, capture_output=True, timeout=30, check=False
        )
        assert done.returncode == 0, (example, done.stdout, done.stderr)

    assert [(e.method, e.path) for e in ENDPOINTS if e not in called] == []
    assert "amazon.com" in (tmp_path / "links.csv").read_text()


def test_the_manual_lists_every_error():
    listed = re.findall(r"^\| (\d{3}) \| `(\w+)`", MANUAL, re.MULTILINE)
    assert {code: int(status) for status, code in listed} == STATUS_OF
