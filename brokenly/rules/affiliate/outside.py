"""Signs that an outside link of no known network may earn all the same."""

import re

from brokenly.model.links import Anchor, Section
from brokenly.rules.affiliate.networks import NETWORKS, ORDINARY_HOSTS, PUBLIC_BODY
from brokenly.rules.affiliate.shapes import HostIndex
from brokenly.rules.amazon.urls import is_amazon_host
from brokenly.rules.urls.page_kinds import is_homepage
from brokenly.rules.urls.parameters import parameters_of
from brokenly.rules.urls.urls import host_of, path_of

# Unlike `clickid` or `siteid`, these prove a network on any host.
_TELLING_CLICK_IDS = """irclickid irgwc cjevent cjdata awc sscid ranmid raneaid ransiteid ps_xid
    ps_partner_key _ef_transaction_id tduid avad wgu admitad_uid tagtag_uid at_gd cfclick aff_fcid zanpid
    wmlspartner vc_lpp"""
_NETWORK_BY_CLICK_ID = {
    name: key for key, one in NETWORKS.items() for name in one.click_ids if name in _TELLING_CLICK_IDS.split()
}
_PROFILES_AND_CREDITS = """twitter.com x.com facebook.com fb.me fb.com m.me linkedin.com pinterest.* pin.it
    reddit.com tumblr.com instagram.com threads.net threads.com bsky.app t.me wa.me whatsapp.com vk.com
    youtube.com youtu.be twitch.tv discord.gg discord.com tiktok.com snapchat.com mastodon.social vimeo.com
    bloglovin.com linktr.ee flipboard.com yummly.com strava.com goodreads.com patreon.com ko-fi.com
    buymeacoffee.com paypal.me spotify.com soundcloud.com github.com google.* wikipedia.org wikimedia.org
    archive.org flickr.com flic.kr unsplash.com pexels.com pixabay.com freepik.com flaticon.com
    creativecommons.org wordpress.org akismet.com gravatar.com addtoany.com"""
_NEVER_PAYS = HostIndex([(_PROFILES_AND_CREDITS, True)])
# Their own pages are named by codes.
_CODED_PAGES = """imgur.com ibb.co postimg.cc giphy.com gph.is tenor.com forms.gle g.page share.google
    dropbox.com 1drv.ms box.com wetransfer.com we.tl zoom.us loom.com canva.com figma.com notion.so
    notion.site airtable.com typeform.com tally.so surveymonkey.com trello.com pastebin.com codepen.io
    jsfiddle.net doi.org eepurl.com mailchi.mp substack.com medium.com spoti.fi apple.com apple.news
    fb.watch dailymotion.com bilibili.com archive.ph archive.is perma.cc paypal.com gofund.me bbc.*
    reuters.com nyti.ms wapo.st aka.ms"""
_HAS_CODED_PAGES = HostIndex([(_CODED_PAGES, True)])
_ENDS_IN_A_CODE = re.compile(r"(?:/[\w-]{1,20}){0,2}/[+~_-]?([A-Za-z0-9]{5,24})/?")
_WORD = re.compile(r"[A-Z]?[a-z]{2,}")
_VOWEL = re.compile(r"[aeiouy]", re.IGNORECASE)
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_REDIRECTING = re.compile(
    r"links?\b|click|track|trk|redir|\baff|\b(?:go|get|try|out|r|l|c|refer|partners?)\b", re.IGNORECASE
)


def network_by_click_id(url: str) -> str | None:
    """The network whose click parameter the address carries, as one copied after a click does."""
    names = parameters_of(url) if "=" in url else ()
    return next(filter(None, map(_NETWORK_BY_CLICK_ID.get, names)), None)


def could_pay(url: str) -> bool:
    """Social profiles, sources of pictures and public bodies do not, however a link to them is marked."""
    host = host_of(url)
    return bool(host) and not (any(_NEVER_PAYS.at(host)) or PUBLIC_BODY.search(host))


def is_paid_for(anchor: Anchor) -> bool:
    """By its owner's word, which themes and plug-ins also put on profiles and credits."""
    if not anchor.sponsored or not could_pay(anchor.url) or anchor.is_credit:
        return False
    return not (anchor.section is Section.FOOTER and is_homepage(anchor.url) and "?" not in anchor.url)


def looks_like_a_redirector(url: str) -> bool:
    """Whether the address is an opaque code, on a host that is not known to name its pages so."""
    path = path_of(url)
    if not (code := _ENDS_IN_A_CODE.fullmatch(path)):
        return False
    host = host_of(url)
    if not _is_opaque(code[1], bool(_REDIRECTING.search(host + path[: code.start(1)]))):
        return False
    known = is_amazon_host(host) or any(_HAS_CODED_PAGES.at(host)) or any(ORDINARY_HOSTS.at(host))
    return not known and could_pay(url)


def _is_opaque(code: str, is_hinted: bool) -> bool:
    """`aB3dE5g` is. `iPhone15Pro` is words, and `ab12cd` a model unless the rest of the address hints."""
    is_mixed = code not in (code.lower(), code.upper())
    in_words = sum(len(word) for word in _WORD.findall(code) if _VOWEL.search(word))
    if in_words >= 0.7 * sum(map(str.isalpha, code)):
        return False
    runs = len(_RUN.findall(code))
    return runs >= (2 if is_hinted else 3) if is_mixed else is_hinted and runs >= 3
