"""A client for the API, and a small blog for it to report on."""

from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

from brokenly.service.actions.tokens import create_token
from brokenly.web.api.app import create_api
from tests.support import markup
from tests.support.internet import Reply

BLOG = "https://myblog.example"
HEALTHY = [markup.amazon_link(n, tag="myblog-20") for n in range(3)]
SOLD_OUT = markup.amazon_link(3, tag="myblog-20")
FOREIGN = markup.amazon_link(4, tag="stranger-20")
BROKEN = markup.awin("https://www.tent-shop.com/gone")
ORDINARY = "https://www.trail-news.com/story"


def mounted(db, settings, **options):
    return Starlette(routes=[Mount("/v1", create_api(db, settings, **options))])


def client_for(app, db, account):
    headers = {"authorization": f"Bearer {create_token(db, account.id, 'tests')}"}
    return TestClient(app, base_url="http://127.0.0.1/v1", headers=headers)


def publish_blog(internet):
    internet.routes |= {markup.amazon_page(n): markup.amazon() for n in (0, 1, 2, 4)}
    internet.routes[markup.amazon_page(3)] = markup.amazon(markup.SOLD_OUT)
    internet.routes[ORDINARY] = markup.page("A story")
    posts = {
        "/best-stoves/": [*HEALTHY, SOLD_OUT, FOREIGN],
        "/tents/": [HEALTHY[0], SOLD_OUT, BROKEN, ORDINARY],
        "/lost/": Reply(404, markup.page("Not Found")),
    }
    internet.publish(posts, BLOG)


def data(response, status=200):
    assert response.status_code == status, response.text
    document = response.json()
    assert document["status"] == "success"
    assert set(document["meta"]) == {"timestamp", "version"}
    return document["data"]


def error(response, status):
    assert response.status_code == status, response.text
    document = response.json()
    assert document["status"] == "error"
    assert set(document["meta"]) == {"timestamp", "version"}
    return document["error"]
