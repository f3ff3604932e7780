import random

import pytest

from brokenly.rules.edits.finding import TextReading
from brokenly.rules.edits.rewrite import Rewriter
from brokenly.rules.edits.undo import CannotUndo, undone
from brokenly.rules.edits.values import LinkEdit, Syntax

BASE = "https://blog.example/post/"
URLS = [f"https://shop.example/item-{number}{query}" for number in (1, 10, 2) for query in ("", "?a=1&b=2")]
FORMS = [
    '<p>We like <a href="@">this one</a>, and so on.</p>\r\n',
    "<p><a rel=nofollow href='@'><img src=a.jpg> a href</a></p>",
    '<!-- wp:button --><a class="wp-block-button__link" href="@">Buy 🎉</a><!-- /wp:button -->\n\n',
    '<!-- wp:embed {"url":"@"} --><div>\n@\n</div><!-- /wp:embed -->',
    '[button url="@"] ',
    "<p>See @.</p>",
]


def post(chance):
    return [
        f"<h2>Part {part} of it</h2>"
        + chance.choice(FORMS).replace("@", chance.choice(URLS).replace("&", chance.choice(["&", "&amp;"])))
        + f"<p>End of part {part}</p>"
        for part in range(chance.randint(1, 12))
    ]


def edits(chance):
    kinds = [{"unlink": True}, {"sponsor": True}, {"new_url": "https://new.example/?c=1&d=2"}]
    return [LinkEdit(url, **chance.choice(kinds)) for url in chance.sample(URLS, 4)]


@pytest.mark.parametrize("seed", range(5))
def test_apply_then_undo_is_the_identity_and_keeps_later_edits(seed):
    chance = random.Random(seed)
    for _ in range(60):
        parts, rewriter = post(chance), Rewriter(edits(chance))
        before = "".join(parts)
        after = rewriter.rewrite(before, BASE).text
        assert undone(before, after, after) == before

        parts.insert(chance.randint(0, len(parts)), '<p>Later, <a href="https://x.example/">more</a>.</p>')
        theirs = "".join(parts).replace("Part 0 of", "The first part of")
        assert undone(before, after, rewriter.rewrite(theirs, BASE).text) == theirs


@pytest.mark.parametrize("seed", range(3))
def test_any_soup_of_markup_loses_only_the_old_address(seed):
    chance = random.Random(seed)
    bits = ["<a href=", '"', "'", ">", "</a>", "<!--", "-->", " wp:a ", "{", "[b ", "]", " ", "\\", "<", "="]
    old, new = "https://old.example/a", "https://new.example/b"
    for _ in range(500):
        text = "".join(chance.choices([*bits, old, old, "<script>", "&#0;", "\\ud800"], k=14))
        edited = Rewriter([LinkEdit(old, new)]).rewrite(text, BASE).text
        assert edited.replace(new, old) == text
        assert old not in [spot.url for spot in TextReading(edited, BASE, Syntax.HTML).spots]
        for edit in (LinkEdit(old, unlink=True), LinkEdit(old, sponsor=True)):
            assert undone(text, after := Rewriter([edit]).rewrite(text, BASE).text, after) == text


ONE = '<p>Our first pick is <a href="{}">this tent</a> by far.</p>'
TWO = "<p>Then there are a good many other words, which say nothing much about any tent or stove at all.</p>"
OLD, NEW = ONE.format("https://old.example/"), ONE.format("https://new.example/")


@pytest.mark.parametrize(
    ("current", "expected"),
    [
        (TWO + NEW, TWO + OLD),
        (
            NEW.replace('">this', '" target="_blank">that') + TWO,
            OLD.replace('">this', '" target="_blank">that') + TWO,
        ),
        (OLD + TWO + "More", OLD + TWO + "More"),
        (NEW + TWO + "https://new.example/", OLD + TWO + "https://new.example/"),
    ],
    ids=["moved", "reworded", "put back by an open editor", "their own copy of the new link"],
)
def test_later_edits_are_kept(current, expected):
    assert undone(OLD + TWO, NEW + TWO, current) == expected


@pytest.mark.parametrize("current", [TWO, ONE.format("https://third.example/") + TWO, ""])
def test_a_link_that_others_changed_is_not_undone(current):
    with pytest.raises(CannotUndo, match=r"old\.example"):
        undone(OLD + TWO, NEW + TWO, current)


def test_a_link_is_not_put_back_round_other_words():
    after = "<p>Our first pick is this tent by far.</p>"
    with pytest.raises(CannotUndo):
        undone(OLD, after, after.replace("this tent", "a stove"))


def long_post(chance):
    words = [f"word{number}" for number in range(500)]
    form = '<p>{} <a href="https://old.example/{}">Buy</a> it</p>\n'
    return [form.format(" ".join(chance.choices(words, k=20)), number % 900) for number in range(1500)]


LATER_EDITS = {
    "each paragraph": lambda parts: [part.replace("<p>", "<p class=wide>") for part in parts],
    "a long addition": lambda parts: [*parts[:700], "filler " * 9000, *parts[700:]],
    "a moved paragraph": lambda parts: [f"<b>{part}" for part in (*parts[:750], *parts[751:], parts[750])],
}


@pytest.mark.parametrize("later", LATER_EDITS)
def test_a_long_text_that_has_changed_throughout_is_undone(later):
    old = long_post(random.Random(1))
    new = [part.replace("old.example", "new.example").replace(">Buy", ' rel="sponsored">Buy') for part in old]
    if "moved" in later:  # only a whole address is followed to another place
        new = [part.replace(' rel="sponsored"', "") for part in new]
    current, expected = ("".join(LATER_EDITS[later](parts)) for parts in (new, old))
    assert undone("".join(old), "".join(new), current) == expected


def test_long_texts_with_nothing_in_common_are_refused():
    before, current = ("".join(long_post(random.Random(seed))) for seed in (1, 2))
    with pytest.raises(CannotUndo):
        undone(before, before.replace("old.example", "new.example"), current.replace("old.", "third."))
