"""Plug-ins that keep a post's links somewhere other than in its text."""

_IN_TEXT = {
    "[table id=": "TablePress",
    "wp:tablepress/": "TablePress",
    "[wprm-recipe": "WP Recipe Maker",
    "<!--WPRM Recipe": "WP Recipe Maker",
    "[thirstylink": "ThirstyAffiliates",
}


def builder_of(post_id: object, meta: object, rendered: str) -> str | None:
    """The page builder for which a post's text is only a copy, so that editing it changes nothing."""
    fields = meta if isinstance(meta, dict) else {}
    mode = fields.get("_elementor_edit_mode", "builder" if fields.get("_elementor_data") else "")
    return "Elementor" if mode == "builder" or f'data-elementor-id="{post_id}"' in rendered else None


def keeper_in(text: str) -> str | None:
    """A plug-in that fills a part of the post."""
    return next((name for mark, name in _IN_TEXT.items() if mark in text), None)
