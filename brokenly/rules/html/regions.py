"""Which part of a page an element is in, and whether a visitor sees it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from brokenly.model.links import Section
from brokenly.rules.html.tree import Element, is_hidden

_ROLES = {"banner": Section.HEADER, "contentinfo": Section.FOOTER}
# Ids and classes that mean the site's own header or footer, wherever a theme puts them.
_SITE_NAMES = {
    **dict.fromkeys(
        ("masthead", "site-header", "site-navigation", "global-header", "elementor-location-header"),
        Section.HEADER,
    ),
    **dict.fromkeys(
        ("colophon", "site-footer", "footer-widgets", "global-footer", "elementor-location-footer"),
        Section.FOOTER,
    ),
}
# Tags, roles, ids and classes that mean it only outside the content: an article has its own.
_LOCAL_NAMES = {
    **dict.fromkeys(("header", "main-header", "nav", "navbar", "navigation"), Section.HEADER),
    **dict.fromkeys(("footer", "main-footer", "page-footer"), Section.FOOTER),
}
_CONTENT_NAMES = frozenset(
    {"article", "main", "aside", "section", "blockquote", "figure", "hentry", "card"}
    | {f"{kind}-{part}" for kind in ("entry", "post", "article") for part in ("header", "content", "footer")}
)
# What holds a post's own text. Nothing in it is a widget, whatever it is called.
_POST_NAMES = frozenset(
    {"article", "hentry", "entry-content", "post-content", "post-body", "article-content", "article-body"}
    | {"wp-block-post-content", "gh-content", "elementor-widget-theme-post-content"}
)
_WIDGET_NAMES = frozenset(
    {"aside", "complementary", "widget", "widget-area", "secondary-sidebar", "wp-block-template-part"}
    | {"sidebar", "sidebar-primary", "sidebar-secondary", "primary-sidebar", "sidebar-wrapper", "gh-sidebar"}
    | {"left-sidebar", "right-sidebar", "sidebar-left", "sidebar-right", "elementor-widget-sidebar"}
)
_COMMENT_NAMES = frozenset(
    {"comment-list", "commentlist", "comment-body", "comment-content", "wp-block-comment-template"}
)
_POST_BODY = re.compile("(?:entry|post)-(?:content|body)")
_HIDING_CLASSES = frozenset({"hidden", "d-none", "sr-only", "visually-hidden", "screen-reader-text"})
# Tailwind's and Bootstrap's ways to show it again on some size of screen.
_SHOWING_CLASS = re.compile(
    r"(?:@?(?:\w+-)?(?:xs|sm|md|lg|\d?xl)|(?:min|max)-\[\w+\]|tablet|desktop)[:-]!?(?:tw-)?"
    r"(?:(?:inline-)?(?:block|flex|grid)|inline|table(?:-cell|-row)?|contents|list-item|not-sr-only)!?"
    r"|d-(?:sm|md|lg|xl|xxl)-(?!none).+"
)


class Region(NamedTuple):
    section: Section = Section.BODY
    hidden: bool = False
    in_content: bool = False
    in_post: bool = False
    in_widget: bool = False
    in_comments: bool = False
    by_reader: bool = False  # in a comment that the theme does not mark as the author's

    @property
    def is_own_text(self) -> bool:
        return self.section is Section.BODY and not (self.in_widget or self.in_comments)

    def inside(self, element: Element) -> "Region":
        """The region of a child element."""
        tag = element.tag
        if tag in ("html", "body"):  # their classes describe the layout, and hide it only while it loads
            return self
        classes = element.get("class", "").lower().split()
        role = element.get("role", "").strip().lower()
        names = [tag, role, element.get("id", "").lower().replace("_", "-"), *classes]
        hidden = self.hidden or tag == "template" or _hides(element, classes)
        if "main" in (tag, role):  # ends a header that was left open
            return Region(Section.BODY, hidden, in_content=True, in_post=self.in_post)
        # Themes also put "sidebar" on the wrapper of both columns, so a post's text ends a widget area.
        is_post = not _POST_NAMES.isdisjoint(names) or {"widget", "blog"} <= set(classes)
        is_widget = not _WIDGET_NAMES.isdisjoint(names) or names[2] == "secondary"
        in_post = self.in_post or (is_post and not (self.in_widget and tag == "article"))
        in_widget = not in_post and (self.in_widget or is_widget)
        in_content = self.in_content or tag in _CONTENT_NAMES or not _CONTENT_NAMES.isdisjoint(names[1:])
        section = self.section
        if section is Section.BODY:
            section = _ROLES.get(role) or _named(names, _SITE_NAMES) or section
        # A themed <section id="footer"> is not content, while <footer class="entry-footer"> is.
        if (
            section is Section.BODY
            and not self.in_content
            and _CONTENT_NAMES.isdisjoint(set(classes) - {tag})
        ):
            section = _named(names[::-1], _LOCAL_NAMES) or section
        in_comments = self.in_comments or not _COMMENT_NAMES.isdisjoint(names)
        starts_anew = in_comments and (not self.in_comments or "comment" in classes)
        by_reader = "bypostauthor" not in classes if starts_anew else self.by_reader
        return Region(section, hidden, in_content, in_post, in_widget, in_comments, by_reader)


def _named(names: list[str], sections: Mapping[str, Section]) -> Section | None:
    return next(filter(None, map(sections.get, names)), None)


def _hides(element: Element, classes: list[str]) -> bool:
    return (
        is_hidden(element)
        or element.get("aria-hidden", "").strip().lower() == "true"
        or not (_HIDING_CLASSES.isdisjoint(classes) or is_shown_on_some_screens(classes))
    )


def is_shown_on_some_screens(classes: list[str]) -> bool:
    return any(map(_SHOWING_CLASS.fullmatch, classes))


def heading_link(element: Element) -> Element | None:
    """If `element` is a post, the link in or around its own heading."""
    if element.tag != "article" and {"hentry", "wp-block-post"}.isdisjoint(element.get("class", "").split()):
        return None
    heading = next(element.iter("h1", "h2", "h3", "h4"), None)
    if heading is None:
        return None
    for around in heading.iterancestors():
        if around is element:
            break
        if around.tag == "a":
            return around
        if around.tag == "article" or _POST_BODY.search(around.get("class", "")):
            return None
    return next(heading.iter("a"), None)
