"""A key for YouTube's Data API, and how to come by one."""

import re

from brokenly.model.errors import InvalidInput

STEPS = (
    "Open console.cloud.google.com, make a project, and enable “YouTube Data API v3” in its API Library.",
    "Under Credentials, choose Create credentials and then API key.",
    "Save the key on the Account page or with `brokenly youtube connect`, or set BROKENLY_YOUTUBE_KEY.",
)
NO_KEY = "Reading a channel needs a YouTube API key, which is free. " + " ".join(
    f"{number}. {step}" for number, step in enumerate(STEPS, 1)
)


def checked_key(typed: str) -> str:
    key = typed.strip().strip("\"'“”‘’\ufeff\u200b").strip()
    if not re.fullmatch(r"[\w.-]{1,200}", key, re.ASCII):
        raise InvalidInput("That is not an API key. Copy it whole and alone: most begin with AIza.", "key")
    return key
