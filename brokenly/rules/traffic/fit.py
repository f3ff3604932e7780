"""Whether an export of page views is about the site that was crawled."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from math import sqrt

from brokenly.rules.traffic.paths import PageIndex, page_path

CONVINCING_SHARE_OF_VIEWS = 0.25
_USUAL_NAMES = (
    "home|blog|news|articles|posts|shop|store|search|feed|sitemap|archives?|faqs?|resources|newsletter"
    "|subscribe|start-here|work-with-(?:me|us)|advertise|thank-you|cart|checkout|(?:my-)?account|login|404"
    "|hello-world|sample-page|about(?:-me|-us)?|contact(?:-me|-us|o|s)?|(?:affiliate-)?(?:disclosure|disclaimer)"
    "|(?:privacy|cookies?)(?:-policy)?|terms(?:-[a-z-]+)?|legal|imprint|reviews|recipes|deals|guides"
    "|impressum|datenschutz[a-zä]*|kontakt|(?:ue|u|ü)ber-(?:mich|uns)|a-propos|mentions-legales"
    "|politi(?:que|ca)-de-[a-z]+|aviso-legal|sobre(?:-mi|-mim|-nosotros)?|contato|chi-s(?:ono|iamo)|contatti"
    "|over-(?:mij|ons)|o-(?:mnie|nas)"
)
# Any site may have these, so they show nothing either way.
_ON_ANY_SITE = re.compile(
    rf"(?:/[a-z]{{2}})?(?:/pages|/p)?(?:/(?:{_USUAL_NAMES})(?:\.html?|\.php)?)?"
    r"(?:/(?:category|tag|author)/.+|/page/\d+|/\d{4}(?:/\d\d)?|/\?s=.*)?/?",
    re.IGNORECASE,
)


def is_of_this_site(views: Mapping[str, int], page_urls: Sequence[str]) -> bool:
    """Either may hold far more than the other: a crawl can be partial, and an export only the top pages."""
    index = PageIndex(page_urls)
    pages = {url for url in page_urls if not _ON_ANY_SITE.fullmatch(page_path(url))}
    telling = {path: count for path, count in views.items() if not _ON_ANY_SITE.fullmatch(path)}
    matched: Counter[str] = Counter()
    for path, count in telling.items():
        if (url := index.url_at(path)) and url in pages:
            matched[url] += count
    could_match = min(len(pages), len(telling))
    if not could_match:
        return any(map(index.url_at, views))
    # Two sites share a few names by chance, and more of them the larger they are.
    beyond_chance = len(matched) >= round(sqrt(could_match))
    return beyond_chance or matched.total() > CONVINCING_SHARE_OF_VIEWS * sum(telling.values())
