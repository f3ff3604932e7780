"""A stand-in for YouTube's Data API. Parameters and shapes follow Google's discovery document, v3."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.internet import Reply

API = "https://youtube.googleapis.com/youtube/v3/"
KEY = "AIzaSyExample-key_0123456789"
CHANNEL_ID = "UCcampfire0123456789abcd"
CHANNEL = "youtube.com/@campfire"
_PARAMETERS = {
    "channels": {"forHandle", "forUsername", "id"},
    "playlistItems": {"playlistId", "maxResults", "pageToken"},
    "videos": {"id"},
}


def video_id(number):
    return f"Vid{number:08}"


def watch(number):
    return f"https://www.youtube.com/watch?v={video_id(number)}"


def refusal(status, reason, message="Refused."):
    error = {"code": status, "message": message, "errors": [{"domain": "global", "reason": reason}]}
    return Reply(status, json.dumps({"error": error}), {"content-type": "application/json"})


class YouTubeApi:
    def __init__(self, internet):
        self.videos = {}
        self.units, self.quota = 0, 10_000
        self.lists_only = None  # so many videos, with no error
        self.count = None  # what the channel says that it has
        internet.routes |= {API + resource: self._answer for resource in _PARAMETERS}

    def upload(self, number, description, views=0):
        snippet = {"channelId": CHANNEL_ID, "title": f"Trip {number}", "description": description}
        self.videos[video_id(number)] = {"snippet": snippet, "statistics": {"viewCount": str(views)}}

    def _answer(self, request):
        parts = urlsplit(request.url)
        resource, query = parts.path.rpartition("/")[2], dict(parse_qsl(parts.query))
        if (key := query.pop("key", None)) != KEY:
            return refusal(400, "badRequest", f"API key not valid: {key}")
        self.units += 1
        if self.units > self.quota:
            return refusal(403, "quotaExceeded")
        wanted = query.pop("part", "").split(",")
        if wanted == [""] or query.keys() - _PARAMETERS[resource]:
            return refusal(400, "unexpectedPart")
        page = getattr(self, f"_{resource.lower()}")(**query)
        items = [{name: item[name] for name in item if name in ("id", *wanted)} for item in page.pop("items")]
        return json.dumps(
            {"kind": f"youtube#{resource[:-1]}ListResponse", **page} | ({"items": items} if items else {})
        )

    def _channels(self, **which):
        [asked] = which.items()
        channel = {
            "id": CHANNEL_ID,
            "snippet": {"title": "Campfire", "customUrl": "@campfire"},
            "contentDetails": {"relatedPlaylists": {"uploads": "UU" + CHANNEL_ID[2:]}},
            "statistics": {"videoCount": str(self.count or len(self.videos))},
        }
        is_ours = asked in (("forHandle", "@campfire"), ("id", CHANNEL_ID), ("forUsername", "oldcampfire"))
        return {"items": [channel] * is_ours, "pageInfo": {"totalResults": int(is_ours)}}

    def _playlistitems(self, **query):
        assert query["playlistId"] == "UU" + CHANNEL_ID[2:]
        ids, start = list(reversed(self.videos))[: self.lists_only], int(query.get("pageToken", 0))
        end = start + min(50, int(query.get("maxResults", 5)))
        items = [{"id": f"item{one}", "contentDetails": {"videoId": one}} for one in ids[start:end]]
        onward = {"nextPageToken": str(end)} if end < len(ids) else {}
        return {"items": items, "pageInfo": {"totalResults": len(self.videos)}, **onward}

    def _videos(self, **query):
        ids = query["id"].split(",")
        assert len(ids) <= 50
        return {"items": [{"id": one, **self.videos[one]} for one in ids if one in self.videos]}


@pytest.fixture
def youtube(internet, monkeypatch):
    """Ask for it before `settings` or `scan`, which read the key."""
    monkeypatch.setenv("BROKENLY_YOUTUBE_KEY", KEY)
    return YouTubeApi(internet)
