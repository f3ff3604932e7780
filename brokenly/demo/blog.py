"""The demo's blog: its pages, and as much of WordPress's REST interface as editing them takes."""

import json
import secrets
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from brokenly.demo.proxy import Reply, Request, page
from brokenly.rules.urls import urls

BLOG = "https://camp-kitchen.example"
USER = "demo"
_ROOT = "/wp-json"
_POSTS, _CLOAKS = "/wp/v2/posts", "/pretty-links/v1/links"


@dataclass
class _Post:
    id: int
    title: str
    content: str
    modified: datetime

    @property
    def url(self) -> str:
        return f"{BLOG}/{self.title.lower().replace(' ', '-')}/"

    @property
    def record(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "link": self.url,
            "status": "publish",
            "type": "post",
            "title": {"raw": self.title},
            "content": {"raw": self.content},
            "modified_gmt": f"{self.modified:%Y-%m-%dT%H:%M:%S}",
            "_links": {"wp:action-unfiltered-html": []},
        }


class Blog:
    def __init__(self, contents: Mapping[str, str], cloaks: Mapping[str, str]) -> None:
        """`contents` are by title, and the targets of `cloaks` by slug."""
        self._cloaks = [
            {"id": n, "slug": slug, "url": url} for n, (slug, url) in enumerate(cloaks.items(), 1)
        ]
        self.password = secrets.token_hex(12)
        now = datetime.now(UTC)
        self._posts = [_Post(number, *post, now) for number, post in enumerate(contents.items(), 1)]

    def respond(self, request: Request) -> Reply | None:
        path = urls.path_of(request.url)
        if path.startswith(_ROOT):
            return self._rest(path.removeprefix(_ROOT).rstrip("/"), request)
        if path == "/sitemap.xml":
            entries = "".join(f"<url><loc>{post.url}</loc></url>" for post in self._posts)
            return Reply(body=f"<urlset>{entries}</urlset>".encode())
        for cloak in self._cloaks:
            if cloak["slug"] == path.strip("/"):
                return Reply(302, headers={"location": str(cloak["url"])})
        head = f'<link rel="https://api.w.org/" href="{BLOG}{_ROOT}/">'
        post = next((post for post in self._posts if post.url == BLOG + path), None)
        if post:
            return page(post.title, post.content, head)
        return page("Camp kitchen", head=head) if path == "/" else None

    def _rest(self, route: str, request: Request) -> Reply:
        if not route:
            offered = {"endpoints": {"authorization": f"{BLOG}/wp-admin/authorize-application.php"}}
            return _json(
                {
                    "namespaces": ["wp/v2", "pretty-links/v1"],
                    "authentication": {"application-passwords": offered},
                }
            )
        if (
            request.headers.get("authorization")
            != f"Basic {b64encode(f'{USER}:{self.password}'.encode()).decode()}"
        ):
            return _json({"code": "rest_not_logged_in", "message": "You are not signed in."}, 401)
        able = dict.fromkeys(("edit_posts", "edit_others_posts", "edit_theme_options"), True)
        answers = {
            "/wp/v2/users/me": {"name": "The demo's author", "capabilities": able},
            "/wp/v2/types": {"post": {"name": "Posts", "rest_base": "posts", "rest_namespace": "wp/v2"}},
            _CLOAKS: self._cloaks,
            _POSTS: [post.record for post in self._posts],
        }
        for post in self._posts:
            if route == f"{_POSTS}/{post.id}" and request.body:
                post.content, post.modified = json.loads(request.body)["content"], datetime.now(UTC)
            answers |= {f"{_POSTS}/{post.id}": post.record, f"{_POSTS}/{post.id}/autosaves": []}
        for cloak in self._cloaks:
            if route == f"{_CLOAKS}/{cloak['id']}" and request.body:
                cloak["url"] = json.loads(request.body)["url"]
            answers[f"{_CLOAKS}/{cloak['id']}"] = cloak
        if route not in answers:
            return _json({"code": "rest_no_route", "message": "No such route."}, 404)
        return _json(answers[route])


def _json(content: object, status: int = 200) -> Reply:
    return Reply(status, json.dumps(content).encode(), {"content-type": "application/json"})
