"""Has the released Brokenly (commit aff8fcc) watch two made-up blogs, and keeps what it stored and said.

    git worktree add ../released aff8fcc && ../released/scripts/setup
    PYTHONPATH=. .venv/bin/python scripts/make-released-data.py ../released

It writes tests/store/released/, which tests/store/test_released_data.py opens.
"""

import gzip
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.support import released as blog
from tests.support.internet import AUTHORITY, SITE, Internet
from tests.support.mailbox import Mailbox
from tests.support.processes import eventually

COMMIT = "aff8fcc"
# Each job records the name of its machine.
MAIN = "import socket; socket.gethostname = lambda: 'server'; from brokenly.cli.main import main; main()"


class Released:
    def __init__(self, checkout, folder, internet, mailbox):
        self.line, self.folder = [checkout / ".venv/bin/python", "-c", MAIN], folder
        AUTHORITY.cert_pem.write_to_path(str(folder / "authority.pem"))
        self.environment = {
            "BROKENLY_DATA_DIR": "data",
            "BROKENLY_BASE_URL": "https://links.example.com",
            "BROKENLY_SMTP_URL": mailbox.url,
            "BROKENLY_RETRY_WAIT": "0.01",
            "BROKENLY_SECOND_LOOK_WAIT": "0",
            "SSL_CERT_FILE": "authority.pem",
            "HTTP_PROXY": internet.address,
            "HTTPS_PROXY": internet.address,
        }

    def start(self, *arguments, **environment):
        return subprocess.Popen(
            [*self.line, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *arguments, stdin=""):
        process = self.start(*arguments)
        output, _ = process.communicate(stdin)
        assert process.returncode in (0, 1), arguments
        return output.strip()

    @contextmanager
    def api(self, token, **environment):
        server = self.start("serve", "--port", 0, "--no-worker", **environment)
        try:
            address = server.stdout.readline().split()[-1]
            headers = {"authorization": f"Bearer {token}"}
            with httpx.Client(base_url=f"{address}/v1", headers=headers, trust_env=False) as client:
                yield client
        finally:
            server.terminate()
            server.communicate()


def watch_the_first_blog(brokenly, internet, token):
    brokenly("user", "add", blog.OWNER, "--password-stdin", stdin=blog.PASSWORD)
    brokenly("site", "add", SITE, "--notify", blog.OWNER, "--host-delay", 0, "--exclude", "/drafts/")
    blog.publish(internet, week=1)
    brokenly("scan", SITE)
    (brokenly.folder / "views.csv").write_text("Page,Views\n/tents/,900\n/stoves/,350\n/boots/,40\n/,2000\n")
    brokenly("traffic", "import", SITE, "views.csv")
    brokenly("site", "ids", SITE, "amazon.com", "campfire-20")
    with brokenly.api(token) as api:
        api.patch(
            "/sites/1/alerts", json={"on_recovery": True, "webhook_url": blog.WEBHOOK}
        ).raise_for_status()
        api.post("/sites/1/share").raise_for_status()

    blog.publish(internet, week=2)
    brokenly("scan", SITE)
    brokenly("mute", SITE, blog.IGNORED)
    brokenly("mute", SITE, blog.SNOOZED, "--days", 365)
    brokenly("mute", SITE, blog.LANTERNS[1])
    brokenly("digest", SITE, "--send")
    brokenly("site", "set", SITE, "--notify", blog.EDITOR, "--digest", "daily", "--time-zone", "Asia/Tokyo")

    blog.publish(internet, week=3)
    brokenly("scan", SITE)


def watch_the_second_blog(brokenly, internet):
    client = ("--account", blog.CLIENT)
    brokenly("plan", "set", "--checks", 2, "--per", "month", *client)
    brokenly("site", "add", blog.CLIENT_SITE, "--every", "never", "--host-delay", 0, *client)
    brokenly("scan", blog.CLIENT_SITE, *client)


def interrupt_a_rescan(brokenly, internet):
    """Two links break. One has had its second look, and the other is having it, when Ctrl-C comes."""
    blog.publish(internet, week=4)
    looks, stopped = [], threading.Event()

    def hang_at_the_second_look(request):
        looks.append(request)
        if len(looks) > 1:
            stopped.wait()
        return blog.GONE

    def confirmed():
        with closing(sqlite3.connect(brokenly.folder / "data/brokenly.db")) as database:
            return database.execute("SELECT 1 FROM change WHERE telling = 'ready'").fetchone()

    internet.routes[blog.UNCONFIRMED_PAGE] = hang_at_the_second_look
    rescan = brokenly.start("rescan", SITE, "/packs/")
    eventually(lambda: len(looks) > 1 and confirmed(), 30)
    rescan.send_signal(signal.SIGINT)
    rescan.communicate()
    stopped.set()


def what_it_says(brokenly, account, site, token):
    report = json.loads(brokenly("site", "report", site, "--format", "json", "--account", account))
    # A server tells what is untold, so it gets a copy.
    shutil.copytree(brokenly.folder / "data", brokenly.folder / account)
    with brokenly.api(token, BROKENLY_DATA_DIR=account) as api:

        def get(path):
            return api.get(path).raise_for_status().json()["data"]

        [stored] = get("/sites")["sites"]
        home = f"/sites/{stored['id']}"
        paths = ["/jobs", "/schedulers", home]
        paths += [f"{home}/{part}" for part in ("recipients", "alerts", "ids", "traffic")]
        listed = [link["id"] for link in report["links"]]
        paths += [f"{home}/links/{number}" for number in range(min(listed), max(listed) + 1)]  # retired too
        return {"token": token, "report": report, "api": {path: get(path) for path in paths}}


def main(checkout):
    head = subprocess.check_output(["git", "-C", checkout, "rev-parse", "HEAD"], text=True)
    if not head.startswith(COMMIT):
        sys.exit(f"{checkout} is not at commit {COMMIT}.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        internet, mailbox = (stack.enter_context(closing(part)) for part in (Internet(), Mailbox().open()))
        brokenly = Released(checkout, folder, internet, mailbox)
        tokens = {
            name: brokenly("token", "create", "--name", "reports", "--account", name) for name in blog.SITES
        }
        watch_the_first_blog(brokenly, internet, tokens["default"])
        watch_the_second_blog(brokenly, internet)
        interrupt_a_rescan(brokenly, internet)
        brokenly("backup", "backup")
        said = {name: what_it_says(brokenly, name, site, tokens[name]) for name, site in blog.SITES.items()}
        with closing(sqlite3.connect(folder / "data/brokenly.db")) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        files = {
            "database": (folder / "data/brokenly.db").read_bytes(),
            "backup": (folder / "backup").read_bytes(),
            "answers.json": json.dumps(said, indent=1).encode(),
        }
    for name, content in files.items():
        assert not any(os.fsencode(path) in content for path in (folder, checkout)), name
        (blog.FOLDER / f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
