"""YouTube's Data API, read with a key. Each request costs one unit of the key's daily quota."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar
from urllib.parse import urlencode

from pydantic import AliasPath, BaseModel, Field, ValidationError

from brokenly.model.errors import Conflict
from brokenly.net.http.answer import Answer
from brokenly.net.http.fetch import Fetcher
from brokenly.net.http.pacing import Pace
from brokenly.rules.urls.channel_address import ChannelAddress, NamedBy

API = "https://youtube.googleapis.com/youtube/v3/"
AT_ONCE = 50
_FILTERS = {NamedBy.HANDLE: "forHandle", NamedBy.ID: "id", NamedBy.USER: "forUsername"}
_QUOTA_SPENT = "The YouTube key's quota for today is spent. It starts afresh at midnight Pacific time."
_BAD_KEY = "YouTube refused the API key as not valid. Check it under Credentials at console.cloud.google.com."
_NOT_ENABLED = "The key's project has not enabled “YouTube Data API v3”. Do so at console.cloud.google.com."
_BY_REASON = {
    "quotaExceeded": _QUOTA_SPENT,
    "dailyLimitExceeded": _QUOTA_SPENT,
    "keyInvalid": _BAD_KEY,
    "keyExpired": _BAD_KEY,
    "API_KEY_INVALID": _BAD_KEY,
    "accessNotConfigured": _NOT_ENABLED,
    "SERVICE_DISABLED": _NOT_ENABLED,
}
Count = Annotated[int, Field(ge=0, lt=10**14)]
Item = TypeVar("Item", bound=BaseModel)


class YouTubeFailed(Conflict):
    """YouTube did not give what was asked. The message never holds the key."""


def _at(*path: str, **options: Any) -> Any:
    return Field(validation_alias=AliasPath(*path), **options)


class YouTubeChannel(BaseModel):
    id: str
    uploads: str = _at("contentDetails", "relatedPlaylists", "uploads")
    videos: Count | None = _at("statistics", "videoCount", default=None)  # the public ones
    custom_url: str = _at("snippet", "customUrl", default="")

    @property
    def address(self) -> ChannelAddress:
        if self.custom_url.startswith("@"):
            return ChannelAddress(NamedBy.HANDLE, self.custom_url[1:].lower())
        return ChannelAddress(NamedBy.ID, self.id)


class Video(BaseModel):
    id: str
    title: str = _at("snippet", "title")
    description: str = _at("snippet", "description", default="")
    channel_id: str | None = _at("snippet", "channelId", default=None)
    views: Count = _at("statistics", "viewCount", default=0)


class _Listed(BaseModel):
    video: str = _at("contentDetails", "videoId")


class _Page(BaseModel, Generic[Item]):
    items: list[Item] | None = None
    next_token: str | None = _at("nextPageToken", default=None)
    total: int | None = _at("pageInfo", "totalResults", default=None)


class _Reason(BaseModel):
    reason: str = ""


class _Refusal(BaseModel):
    message: str = _at("error", "message", default="")
    errors: list[_Reason] = _at("error", "errors", default=[])
    details: list[_Reason] = _at("error", "details", default=[])


@dataclass(frozen=True, slots=True)
class Uploads:
    videos: list[str]  # newest first
    promised: int


class YouTube:
    def __init__(self, fetcher: Fetcher, key: str) -> None:
        self._fetcher, self._key = fetcher, key
        fetcher.pacer.set_pace(API, Pace(at_once=4, delay=0))

    async def channel(self, address: ChannelAddress) -> YouTubeChannel:
        if address.named_by is NamedBy.VIDEO:
            if not (videos := await self.videos([address.name])) or not videos[0].channel_id:
                raise YouTubeFailed(f"YouTube has no public video at {address.domain}.")
            address = ChannelAddress(NamedBy.ID, videos[0].channel_id)
        name = f"@{address.name}" if address.named_by is NamedBy.HANDLE else address.name
        which = {_FILTERS[address.named_by]: name}
        page = await self._list(
            "channels", _Page[YouTubeChannel], part="snippet,contentDetails,statistics", **which
        )
        if not page.items:
            raise YouTubeFailed(f"YouTube has no channel at {address.domain}. Check its spelling.")
        return page.items[0]

    async def uploads(self, channel: YouTubeChannel, most: int = 0) -> Uploads:
        """With `most`, it stops once it has more than so many."""
        videos: dict[str, None] = {}
        asked = {"part": "contentDetails", "playlistId": channel.uploads, "maxResults": str(AT_ONCE)}
        tokens: set[str] = set()
        promised = 0
        while channel.videos != 0:  # an empty channel has no playlist to ask for
            page = await self._list("playlistItems", _Page[_Listed], **asked)
            videos |= dict.fromkeys(item.video for item in page.items or ())
            promised = max(promised, page.total or 0)
            if not page.next_token or 0 < most < len(videos):
                break
            if page.next_token in tokens:
                raise YouTubeFailed("YouTube's list of the videos goes round in a circle. Try again later.")
            tokens.add(page.next_token)
            asked["pageToken"] = page.next_token
        return Uploads(list(videos), promised)

    async def videos(self, ids: Sequence[str]) -> list[Video]:
        """For AT_ONCE at most. Private and deleted ones are left out."""
        page = await self._list("videos", _Page[Video], part="snippet,statistics", id=",".join(ids))
        return page.items or []

    async def _list(self, resource: str, shape: type[_Page[Item]], **query: str) -> _Page[Item]:
        url = f"{API}{resource}?{urlencode(query | {'key': self._key})}"
        answer = await self._fetcher.fetch(url, headers={"Accept": "application/json"})
        if not answer.ok:
            raise YouTubeFailed(self._cause(answer))
        try:
            page = shape.model_validate_json(answer.body)
        except ValidationError:
            page = None
        if not page or (page.items is None and page.total is None and b"youtube#" not in answer.body):
            raise YouTubeFailed("YouTube's answer could not be read. Try again later.")
        return page

    def _cause(self, answer: Answer) -> str:
        if answer.failure:
            return f"YouTube could not be reached ({answer.failure.words}). Try again later."
        try:
            refusal = _Refusal.model_validate_json(answer.body)
        except ValidationError:
            refusal = _Refusal()
        for one in (*refusal.errors, *refusal.details):
            if one.reason in _BY_REASON:
                return _BY_REASON[one.reason]
        said = refusal.message.replace(self._key, "…")[:300].rstrip(".")
        is_refused = answer.status in (400, 401, 403)
        advice = "Check the API key and its restrictions." if is_refused else "Try again later."
        return f"YouTube answered {answer.status}{f' ({said})' if said else ''}. {advice}"
