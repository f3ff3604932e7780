"""What keeps a post's links from anyone who does not run its scripts, know its password or pay for it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from brokenly.model.documents import PASSWORD, PAYWALL
from brokenly.rules.affiliate.outside import could_pay
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.regions import Region
from brokenly.rules.html.tree import Element, Inherited
from brokenly.rules.urls import urls

_AMAZON_SETTINGS = "amzn_assoc_ad_type"  # the one sign that is no part of an address
_LONGEST_LOADER = 4000  # longer scripts are bundles and consent lists, which name what they do not load


class Hider(NamedTuple):
    name: str
    addresses: str  # parts of what its script or frame loads
    classes: str = ""
    rewrites: bool = False  # it makes affiliate links of ordinary ones, wherever the script stands


_HIDERS = (
    Hider(
        "an LTK widget",
        "widgets.rewardstyle.com widgets-static.rewardstyle.com shopltk.com liketoknow.it",
        "shopthepost-widget boutique-widget moneyspot-widget lookbook-widget ltkwidget-widget",
    ),
    Hider("a ShopStyle widget", "widgets.shopstyle.com shopsensewidget.shopstyle.com", "shopsense-widget"),
    Hider("a ShopMy widget", "shopmy.us/ shopmyshelf.us/"),
    Hider("an Amazon ad widget", _AMAZON_SETTINGS),
    Hider("a GetYourGuide widget", "widget.getyourguide.com/default"),
    Hider("a Stay22 map", "stay22.com/embed"),
    Hider("a Travelpayouts widget", "tp.media/content travelpayouts.com/content"),
    Hider(
        PAYWALL,
        "",
        "gh-post-upgrade-cta jetpack-subscribe-paywall mepr-unauthorized-message pmpro_content_message"
        " leaky_paywall_message_wrap wc-memberships-restriction-message",
    ),
    Hider("the Skimlinks script", "s.skimresources.com/js skimlinks.js", rewrites=True),
    Hider("the Sovrn script", "cdn.viglink.com vglnk.js", rewrites=True),
    Hider("the Awin script", "dwin2.com/pub", rewrites=True),
    Hider("the CJ script", "anrdoezrs.net/am/ yceml.net/am_gen/", rewrites=True),
    Hider("the Impact script", "transformlinks", rewrites=True),
    Hider("the Stay22 script", "scripts.stay22.com/letmeallez", rewrites=True),
    Hider("the Cuelinks script", "cuelinks.com/js", rewrites=True),
)
_BY_ADDRESS = [(part, hider) for hider in _HIDERS for part in hider.addresses.split()]
_BY_CLASS = {name: hider for hider in _HIDERS for name in hider.classes.split()}


def hiders_on(
    page: HtmlPage, url: str, regions: Inherited[Region], plain_links: Iterable[Element]
) -> list[str]:
    """Those that bear on the post's own text. `plain_links` are the anchors that were taken for ordinary."""
    has_content = next(page.elements("article", "main"), None) is not None

    def is_in_text(element: Element) -> bool:
        region = regions.at(element)
        in_head = next(element.iterancestors("head"), None) is not None
        return region.is_own_text and (region.in_content if has_content else not in_head)

    def could_be_rewritten(link: Element) -> bool:
        href = link.get("href", "").strip()
        is_outside = urls.is_web(href) and urls.bare_host(href) != urls.bare_host(url)
        return is_outside and could_pay(href) and is_in_text(link)

    found = list(_signs_on(page))
    names = [hider.name for element, hider in found if not hider.rewrites and is_in_text(element)]
    rewriters = [hider.name for _, hider in found if hider.rewrites]
    if rewriters and any(map(could_be_rewritten, plain_links)):
        names += rewriters
    if any(field.get("name") == "post_password" for field in page.elements("input")):
        names.append(PASSWORD)
    return sorted(set(names))


def _signs_on(page: HtmlPage) -> Iterator[tuple[Element, Hider]]:
    inline = page.index.scripts_with("/", _AMAZON_SETTINGS)
    loaders = (*inline, *(one for one, *_ in page.index.attributes("@*", "script")), *page.elements("iframe"))
    loads = {element: _loaded_by(element) for element in dict.fromkeys(loaders)}
    everything = " ".join(loads.values())
    for part, hider in _BY_ADDRESS:
        if part in everything:
            yield from ((element, hider) for element, loaded in loads.items() if part in loaded)
    for element in page.index.blocks_of_class(_BY_CLASS.keys()):
        classes = element.get("class", "").split()
        yield from ((element, _BY_CLASS[name]) for name in classes if name in _BY_CLASS)


def _loaded_by(element: Element) -> str:
    if values := [value for value in map(str, element.values()) if "//" in value]:
        return " ".join(values).lower()
    code = "" if "json" in element.get("type", "") else element.text or ""
    return code.lower() if len(code) <= _LONGEST_LOADER else ""
