"""Settings pages are lists of sections.

A section has a template named after its key, which finds what `load` returned in `data`.
Its forms post to the page's path and the key, so that a refusal is shown in the right place.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple


class SettingsSection(NamedTuple):
    key: str
    title: str
    summary: str
    load: Callable[..., Mapping[str, Any]] = lambda *_: {}  # takes what the page's handler takes
