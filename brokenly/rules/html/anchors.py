"""The links on a page."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from lxml import etree

from brokenly.model.links import Anchor
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.html.regions import Region, heading_link
from brokenly.rules.html.tree import Element, Inherited
from brokenly.rules.urls import urls

MAX_LINKS_PER_PAGE = 20_000
MAX_TEXT_LENGTH = 200
_UNSPOKEN = frozenset({"script", "style"})
_BREAKING = frozenset({"br", "p", "div", "li", "td", "h1", "h2", "h3", "h4", "h5", "h6", "figcaption"})
_CLOAK_CLASSES = frozenset(
    {
        "pretty-link-keyword",
        "thirstylink",
        "thirstylinkimg",
        "eafl-link",
        "tasty-link",
        "wprm-recipe-ingredient-link",
        "wprm-recipe-equipment-link",
    }
)
_CLOAK_ATTRIBUTES = frozenset({"data-linkid", "data-lasso-id", "data-lasso-name", "data-eafl-id"})


@dataclass(frozen=True, slots=True)
class PageLinks:
    anchors: list[Anchor]  # the kept links, one for each distinct way in which they appear
    urls: list[str]  # every distinct web address linked, in order
    truncated: bool  # a cap on links or nesting was hit


def read_anchors(
    url: str, content_type: str, body: bytes | HtmlPage, keep: Callable[[str], bool], relative: bool = True
) -> PageLinks:
    """Describes the links that `keep` wants, and those marked as sponsored or cloaked.

    Without `relative`, only hrefs that mean the same on every page of the site are taken.
    """
    page = body if isinstance(body, HtmlPage) else HtmlPage(body, content_type)
    base, truncated = _base(url, page), page.is_cut
    regions = Inherited(Region(), Region.inside)
    quoted = Inherited(False, lambda outer, element: outer or _is_another_post(element, base, url, keep))
    wanted: dict[str, bool] = {}
    anchors: dict[Anchor, Anchor] = {}
    for link in page.elements("a", "area"):
        target = _target(base, link.get("href", ""), relative)
        if target is None:
            continue
        if target not in wanted:
            if len(wanted) >= MAX_LINKS_PER_PAGE:
                truncated = True
                break
            wanted[target] = keep(target)
        if wanted[target] or _is_marked(link):
            region = regions.at(link)
            anchor = Anchor(
                url=target,
                text=_text(link),
                rel=" ".join(_rel(link)),
                section=region.section,
                hidden=region.hidden,
                in_widget=region.in_widget,
                quoted=quoted.at(link),
            )
            if anchor not in anchors and len(anchors) >= MAX_LINKS_PER_PAGE:
                truncated = True
                break
            anchors.setdefault(anchor, anchor)
            if _is_cloaked(link):
                anchors[anchor] = replace(anchor, cloak_markup=True)
    return PageLinks(list(anchors.values()), list(wanted), truncated)


def _base(url: str, page: HtmlPage) -> str:
    hrefs = (base.get("href") for base in page.elements("base"))
    base = urls.resolve(url, next((href for href in hrefs if href is not None), ""))
    return base if base and urls.is_web(base) else url


def _target(base: str, href: str, relative: bool) -> str | None:
    start = href.lstrip()
    if not start or start[0] == "#" or not (relative or start[0] == "/" or urls.is_web(start)):
        return None
    return urls.absolute(base, href)


def _rel(link: Element) -> list[str]:
    return link.get("rel", "").lower().replace(",", " ").split()


def _is_marked(link: Element) -> bool:
    return len(link.keys()) > 1 and ("sponsored" in _rel(link) or _is_cloaked(link))


def _is_cloaked(link: Element) -> bool:
    classes = link.get("class", "").split()
    return not (_CLOAK_CLASSES.isdisjoint(classes) and _CLOAK_ATTRIBUTES.isdisjoint(link.keys()))


def _is_another_post(element: Element, base: str, url: str, keep: Callable[[str], bool]) -> bool:
    link = heading_link(element)
    if link is None or _is_marked(link):
        return False
    target = _target(base, link.get("href", ""), relative=True)
    if not target or urls.bare_host(target) != urls.bare_host(url):
        return False
    # A post's later pages are headed by a link to its first.
    within = f"{urls.path_of(url)}/".startswith(urls.path_of(target).rstrip("/") + "/")
    stated = set(urls.query_of(target).split("&")) - {""}
    return not ((within and stated <= set(urls.query_of(url).split("&"))) or keep(target))


def _text(link: Element) -> str:
    """Its words, or else what describes its picture or the link itself."""
    words, images = [], []
    for event, element in etree.iterwalk(link, events=("start", "end", "comment")):
        words.append(" " if element.tag in _BREAKING else "")
        if event != "start":
            words.append((element is not link and element.tail) or "")
        elif element is not link and element.tag == "a":  # this one was never closed
            break
        elif element.tag == "img":
            images.append(element.get("alt", ""))
        elif element.tag not in _UNSPOKEN:
            words.append(element.text or "")
    spare = (link.get(name, "") for name in ("alt", "aria-label", "title"))
    text = next(filter(None, map(str.strip, ("".join(words), *images, *spare))), "")
    return " ".join(text.split(maxsplit=MAX_TEXT_LENGTH))[:MAX_TEXT_LENGTH].rstrip()
