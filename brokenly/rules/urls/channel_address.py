"""YouTube's addresses for a channel and for a video."""

import re
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import parse_qs, quote, unquote

from brokenly.model.errors import InvalidInput
from brokenly.rules.urls import urls

_HOSTS = re.compile(r"(?:(?:www|m|music|studio)\.)?(?:youtube\.com|youtube-nocookie\.com|youtu\.be)")
_VIDEO_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


class NamedBy(StrEnum):
    """Each value is what stands before the name in an address."""

    HANDLE = "@"
    ID = "channel/"
    USER = "user/"
    VIDEO = "watch?v="


@dataclass(frozen=True, slots=True)
class ChannelAddress:
    named_by: NamedBy
    name: str

    @property
    def domain(self) -> str:
        return f"youtube.com/{self.named_by}{self.name}"

    @property
    def url(self) -> str:
        return f"https://www.youtube.com/{self.named_by}{quote(self.name)}"


def is_youtube(url: str) -> bool:
    return _HOSTS.fullmatch(urls.host_of(url)) is not None


def channel_at(url: str) -> ChannelAddress:
    """For an address on YouTube. A video stands for its channel."""
    if video := video_at(url):
        return ChannelAddress(NamedBy.VIDEO, video)
    match _segments(url):
        case [handle, *_] if re.fullmatch(r"@[^\s/?#@]+", handle):
            return ChannelAddress(NamedBy.HANDLE, handle[1:].lower())
        case ["channel", name, *_] if _VIDEO_ID.fullmatch(name):
            return ChannelAddress(NamedBy.ID, name)
        case ["user", name, *_] if _VIDEO_ID.fullmatch(name):
            return ChannelAddress(NamedBy.USER, name.lower())
    # The API cannot look up /c/name, and the handle of that name may be someone else's.
    raise InvalidInput(
        "That YouTube address names no channel that can be looked up. Give the channel's handle, "
        "as in youtube.com/@name, or the address of one of its videos.",
        field="domain",
    )


def video_at(url: str) -> str | None:
    """The ID of the video that an address shows."""
    if not is_youtube(url):
        return None
    match _segments(url):
        case ["watch"]:
            video = parse_qs(urls.query_of(url)).get("v", [""])[0]
        case ["shorts" | "live" | "embed" | "v" | "video", video, *_]:
            pass
        case [video] if urls.bare_host(url) == "youtu.be":
            pass
        case _:
            return None
    return video if _VIDEO_ID.fullmatch(video) else None


def watch_url(video: str) -> str:
    return ChannelAddress(NamedBy.VIDEO, video).url


def studio_url(video: str) -> str:
    return f"https://studio.youtube.com/video/{quote(video)}/edit"


def _segments(url: str) -> list[str]:
    return [unquote(part) for part in urls.path_of(url).split("/") if part]
