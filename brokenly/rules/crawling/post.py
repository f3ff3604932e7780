"""All that a crawl takes from one of the site's pages."""

from dataclasses import dataclass

from brokenly.model.documents import Outline
from brokenly.rules.affiliate.cloaks import could_be_page, may_act
from brokenly.rules.affiliate.picking import Picker
from brokenly.rules.crawling.outline import outline_of
from brokenly.rules.crawling.traps import crawl_form, is_file
from brokenly.rules.html.anchors import PageLinks, read_anchors
from brokenly.rules.html.page import HtmlPage
from brokenly.rules.urls import urls
from brokenly.rules.wordpress.pages import edit_address


@dataclass(frozen=True, slots=True, kw_only=True)
class Post:
    links: PageLinks
    outline: Outline  # with no title or links yet
    edit_url: str | None
    internal_links: list[str] | None


def read_post(
    url: str,
    page: HtmlPage,
    picker: Picker,
    is_cut: bool,
    follows_links: bool,
    relative: bool = True,
    part_of: tuple[str, int] | None = None,
) -> Post:
    """`is_cut`: the download broke off. For `relative` and `part_of`, see `read_anchors`."""
    links = read_anchors(url, page, picker.wants, relative, picker.earns, part_of)
    own, kept = list(filter(picker.own.holds, links.urls)), {anchor.url for anchor in links.anchors}
    frame = (link for link in own if link not in kept or not picker.earns(link))
    return Post(
        links=links,
        edit_url=edit_address(url, page),
        outline=outline_of(page, map(urls.path_of, frame), is_cut),
        internal_links=_pages_among(own) if follows_links else None,
    )


def _pages_among(own: list[str]) -> list[str]:
    pages = dict.fromkeys(map(crawl_form, filter(None, map(urls.requestable, own))))
    return [url for url in pages if could_be_page(url) and not (is_file(url) or may_act(url))]
