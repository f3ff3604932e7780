"""What a site's robots.txt asks of Brokenly."""

import math
from dataclasses import dataclass
from typing import Self

from protego import Protego
from w3lib.encoding import html_to_unicode

from brokenly.rules.urls import urls

TOKEN = "Brokenly"


@dataclass(frozen=True, slots=True)
class Robots:
    _rules: Protego
    crawl_delay: float  # seconds; 0 if none is asked for
    sitemaps: list[str]

    @classmethod
    def parse(cls, url: str, body: bytes) -> Self:
        rules = Protego.parse(html_to_unicode("text/plain; charset=utf-8", body)[1])
        delay = rules.crawl_delay(TOKEN) or 0.0
        named = (urls.requestable(urls.resolve(url, line) or "") for line in rules.sitemaps)
        return cls(rules, delay if 0 < delay < math.inf else 0.0, list(dict.fromkeys(filter(None, named))))

    @classmethod
    def open(cls) -> Self:
        """The rules of a site that has none."""
        return cls(Protego.parse(""), 0.0, [])

    def allows(self, url: str) -> bool:
        # Protego needs only the path, and its URL parser refuses some hosts that browsers take.
        return self._rules.can_fetch("http://site" + urls.after_origin(url), TOKEN)
