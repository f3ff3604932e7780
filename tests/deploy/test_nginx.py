"""deploy/nginx.conf in a real nginx, in front of `brokenly serve`."""

import ssl
from pathlib import Path

import httpx
import pytest

from brokenly.service.actions import access
from tests.support.daemons import free_port, listening, program
from tests.support.internet import AUTHORITY
from tests.support.visitor import EMAIL, PASSWORD, Visitor, publish_blog

CONFIGURATION = Path(__file__).parents[2] / "deploy/nginx.conf"


@pytest.fixture
def origin(db, account, start, tmp_path):
    nginx, plain, secure = program("nginx"), free_port(), free_port()
    access.add_user(db, account.id, EMAIL, PASSWORD)
    server = start("serve", "--port", 0, "--no-worker", BROKENLY_BASE_URL=f"https://127.0.0.1:{secure}")
    certificate = AUTHORITY.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "fullchain.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "privkey.pem")
    site = CONFIGURATION.read_text()
    for written, ours in {
        "listen 80": f"listen 127.0.0.1:{plain}",
        "listen 443": f"listen 127.0.0.1:{secure}",
        "/etc/letsencrypt/live/links.example.com": str(tmp_path),
        "/var/log/nginx": str(tmp_path),
        "http://127.0.0.1:8000": server.stdout.readline().split()[-1],
    }.items():
        assert written in site
        site = site.replace(written, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {tmp_path}/{kind};" for kind in kinds)
    whole = tmp_path / "nginx.conf"
    whole.write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ {folders} {site} }}"
    )
    with listening(secure, [nginx, "-e", "stderr", "-p", tmp_path, "-c", whole]):
        moved = httpx.get(f"http://127.0.0.1:{plain}/jobs?page=2")
        assert moved.headers["location"] == "https://links.example.com/jobs?page=2"
        yield f"https://127.0.0.1:{secure}"


def visitor_at(address, origin):
    visitor = Visitor(None)
    transport = httpx.AsyncHTTPTransport(local_address=address, verify=ssl.create_default_context())
    visitor.client = httpx.AsyncClient(
        transport=transport, base_url=origin, follow_redirects=True, timeout=60
    )
    return visitor


async def test_wrong_passwords_lock_out_only_their_sender_whoever_they_claim_to_be(origin):
    guesser, owner = visitor_at("127.0.0.2", origin), visitor_at("127.0.0.3", origin)
    statuses = []
    for number in range(6):
        guesser.client.headers["x-forwarded-for"] = f"203.0.113.{number}"
        statuses.append((await guesser.sign_in(password="wrong")).status)
    assert statuses == [400] * 5 + [429]
    assert (await owner.sign_in()).path == "/"
    assert [cookie.secure for cookie in owner.client.cookies.jar] == [True]


async def test_an_upload_meets_no_limit_but_brokenlys_own(internet, scan, origin):
    publish_blog(internet)
    settings = f"/sites/{scan().site.id}/settings"
    owner = visitor_at("127.0.0.3", origin)
    csrf = (await owner.sign_in()).value("[name=csrf]")

    async def upload(content):
        files = {"file": ("views.csv", content)}
        return await owner.client.post(f"{settings}/traffic", data={"csrf": csrf}, files=files)

    rows = "page,views\n/tents/,4321\n" + "".join(f"/{'old-' * 250}{number}/,1\n" for number in range(1700))
    assert len(rows) > 1_700_000
    assert (await upload(rows)).url.path == settings
    refused = await upload(bytes(60 * 2**20))
    assert refused.status_code == 413
    assert "nginx" not in refused.text

    products = (f"{n},Stove {n},https://shop.com/{n},in stock,{'Hot. ' * 4000}\n" for n in range(3500))
    feed = {"file": ("shop.csv", "id,title,link,availability,description\n" + "".join(products))}
    added = await owner.client.post("/account/feeds/upload", data={"csrf": csrf}, files=feed)
    assert len(feed["file"][1]) > 60 * 2**20
    assert "3,500 products" in added.text
