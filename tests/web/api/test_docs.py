import json
import os
import re
import subprocess
from itertools import groupby
from pathlib import Path

from starlette.routing import compile_path

from brokenly.service.actions import fixing
from brokenly.service.actions.tokens import create_token
from brokenly.store.scanning.jobs import active_jobs
from brokenly.web.api.calls import ENDPOINTS
from brokenly.web.api.envelope import STATUS_OF
from tests.support import markup
from tests.support.creators import Creators
from tests.support.feeds import awin
from tests.support.google import Google, key_file
from tests.support.wordpress import paragraphs

MANUAL = (Path(__file__).parents[3] / "docs" / "api.md").read_text()
EDITING = re.search(r"## Editing links\n.*?(?=\n## )", MANUAL, re.DOTALL)[0]
NEED_WORDPRESS = ("WordPress", "Edits")


def examples_in(text):
    return "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).replace("\\\n", "").splitlines()


def curl(example, environment, folder):
    line = ["sh", "-c", f"{example} --silent --show-error --fail-with-body"]
    done = subprocess.run(line, env=environment, cwd=folder, capture_output=True, timeout=30, check=False)
    assert done.returncode == 0, (example, done.stdout, done.stderr)
    return done.stdout


def endpoint_at(method, path):
    matching = [e for e in ENDPOINTS if e.method == method and compile_path(f"/v1{e.path}")[0].match(path)]
    return min(matching, key=lambda endpoint: len(endpoint.path_names), default=None)


def test_every_call_has_a_curl_example_that_works(app, listen, db, account, blog, internet, tmp_path):
    called = set()
    Creators(internet).secrets["YOUR-ID"] = "YOUR-SECRET"
    Google(internet, [("myblog.example", "/tents/", 40)])
    internet.routes["https://tools.example/hooks/brokenly"] = "ok"
    internet.routes["https://feeds.example/products.csv"] = awin(tent=1)
    (tmp_path / "feed.csv").write_bytes(awin(tent=1))
    (tmp_path / "key.json").write_bytes(key_file())
    (tmp_path / "views.csv").write_text("Page,Views\n/tents/,40\n")

    async def recording(scope, receive, send):
        called.add(endpoint_at(scope["method"], scope["path"]))
        await app(scope, receive, send)

    environment = os.environ | {"API": listen(recording), "TOKEN": create_token(db, account.id, "manual")}
    for example in examples_in(MANUAL.replace(EDITING, "")):
        answer = curl(example, environment, tmp_path)
        if "$API/lists" in example:
            environment["LIST"] = str(json.loads(answer)["data"]["site_id"])

    assert [(e.method, e.path) for e in ENDPOINTS if e not in called and e.topic not in NEED_WORDPRESS] == []
    assert "amazon.com" in (tmp_path / "links.csv").read_text()


def test_the_examples_of_editing_work_on_a_real_wordpress(
    app, listen, db, account, scan, wordpress, internet, tmp_path
):
    called, texts = set(), []
    old, new = (f"https://www.amazon.com/dp/B00000000{n}" for n in (1, 2))
    internet.routes[new] = markup.amazon()
    post = wordpress.publish("Stoves", paragraphs({"stove": f"{old}?tag=myblog-20"}))
    site = scan(wordpress.url).site
    (tmp_path / "fixes.csv").write_text(f"url,replace_with\n{old}?tag=myblog-20,{new}\n")

    async def recording(scope, receive, send):
        called.add(endpoint_at(scope["method"], scope["path"]))
        await app(scope, receive, send)

    environment = os.environ | {"API": listen(recording), "TOKEN": create_token(db, account.id, "manual")}
    for example in examples_in(EDITING):
        curl(example.replace("YOUR-PASSWORD", wordpress.app_password), environment, tmp_path)
        for job in active_jobs(db):
            assert not scan.run(job).job.error
        texts.append("B000000002" in wordpress.text_of(post))

    assert [e.path for e in ENDPOINTS if e.topic in NEED_WORDPRESS and e not in called] == []
    assert [is_new for is_new, _ in groupby(texts)] == [False, True, False, True, False]
    assert {batch.undone_by for batch in fixing.batches(db, site)[0]} == {"manual (API)"}


def test_the_manual_lists_every_error():
    listed = re.findall(r"^\| (\d{3}) \| `(\w+)`", MANUAL, re.MULTILINE)
    assert {code: int(status) for status, code in listed} == STATUS_OF
