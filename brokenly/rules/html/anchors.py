"""The links on a page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from brokenly.model.links import Anchor
from brokenly.rules.html.link_elements import LinkElement, link_elements
from brokenly.rules.urls import urls

MAX_LINKS_PER_PAGE = 20_000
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
    url: str, content_type: str, body: bytes, keep: Callable[[str], bool], relative: bool = True
) -> PageLinks:
    """Describes the links that `keep` wants, and those marked as sponsored or cloaked.

    Without `relative`, only hrefs that mean the same on every page of the site are taken.
    """
    elements, whole = link_elements(url, content_type, body)
    base = _base(url, elements)
    wanted: dict[str, bool] = {}
    anchors: dict[tuple[object, ...], Anchor] = {}
    for element in elements:
        attributes = element.attributes
        target = _target(base, attributes["href"], relative) if element.tag != "base" else None
        if target is None:
            continue
        if target not in wanted:
            if len(wanted) >= MAX_LINKS_PER_PAGE:
                whole = False
                break
            wanted[target] = keep(target)
        if wanted[target] or (len(attributes) > 1 and (_is_cloaked(attributes) or _is_paid(attributes))):
            quoted = any(_is_another_post(link, base, url, keep) for link in element.post_headings())
            anchor = _anchor(target, element, quoted)
            key = (target, anchor.text, anchor.section, anchor.hidden, anchor.rel, anchor.in_widget, quoted)
            if key not in anchors and len(anchors) >= MAX_LINKS_PER_PAGE:
                whole = False
                break
            if key not in anchors or anchor.cloak_markup:
                anchors[key] = anchor
    return PageLinks(list(anchors.values()), list(wanted), truncated=not whole)


def _base(url: str, elements: Sequence[LinkElement]) -> str:
    href = next((element.attributes["href"] for element in elements if element.tag == "base"), "")
    base = urls.resolve(url, href)
    return base if base and urls.is_web(base) else url


def _target(base: str, href: str, relative: bool) -> str | None:
    start = href.lstrip()
    if not start or start[0] == "#" or not (relative or start[0] == "/" or urls.is_web(start)):
        return None
    return urls.absolute(base, href)


def _rel(attributes: Mapping[str, str]) -> list[str]:
    return attributes.get("rel", "").lower().replace(",", " ").split()


def _is_paid(attributes: Mapping[str, str]) -> bool:
    return "sponsored" in _rel(attributes)


def _is_cloaked(attributes: Mapping[str, str]) -> bool:
    classes = attributes.get("class", "").split()
    return not (_CLOAK_CLASSES.isdisjoint(classes) and _CLOAK_ATTRIBUTES.isdisjoint(attributes))


def _is_another_post(link: Mapping[str, str], base: str, url: str, keep: Callable[[str], bool]) -> bool:
    target = _target(base, link.get("href", ""), relative=True)
    if not target or urls.bare_host(target) != urls.bare_host(url):
        return False
    # A post's later pages are headed by a link to its first.
    within = f"{urls.path_of(url)}/".startswith(urls.path_of(target).rstrip("/") + "/")
    same = within and urls.query_of(target) in urls.query_of(url)
    return not (same or keep(target) or _is_cloaked(link) or _is_paid(link))


def _anchor(url: str, element: LinkElement, quoted: bool) -> Anchor:
    region = element.region()
    return Anchor(
        url=url,
        text=element.text(),
        rel=" ".join(_rel(element.attributes)),
        section=region.section,
        hidden=region.hidden,
        cloak_markup=_is_cloaked(element.attributes),
        in_widget=region.in_widget,
        quoted=quoted,
    )
