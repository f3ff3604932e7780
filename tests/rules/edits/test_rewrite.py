import json

import pytest

from brokenly.rules.edits.finding import TextReading
from brokenly.rules.edits.rewrite import Rewriter
from brokenly.rules.edits.spelling import link_key
from brokenly.rules.edits.values import LinkEdit, Mention, Syntax

BASE = "https://blog.example/post/"
OLD, NEW = "https://shop.example/item-1?a=1&b=2", "https://shop.example/new--one?c=3&d=4"


def keys_in(text):
    return {link_key(spot.url) for spot in TextReading(text, BASE, Syntax.HTML).spots}


def rewrite(text, url=OLD, syntax=Syntax.HTML, **edit):
    return Rewriter([LinkEdit(url, **(edit or {"new_url": NEW}))]).rewrite(text, BASE, syntax)


def html(url, ampersand="&amp;"):
    return url.replace("&", ampersand)


def in_comment(url, ampersand=r"\u0026"):
    return url.replace("&", ampersand).replace("--", r"\u002d\u002d")


@pytest.mark.parametrize(
    ("form", "spelt"),
    [
        ('<a href="@">x</a>', html),
        ("<A class=a HREF = '@' >x</A>", str),
        ("<a href=@>x</a>", html),
        ('<a title="a > b" href=" @\n">x</a>', lambda url: html(url, "&#038;")),
        ('<a href="@">@</a>', html),
        ('<area href="@">', html),
        ("<p>See @.</p>\r\n", html),
        ("(see @), or “@” or ▶@🎉", str),
        ("@&nbsp;and", html),
        ("[embed]@[/embed]", str),
        ('[button url="@" text="Buy"]', str),
        ("[button url=@]", html),
        ("[box title=\"<b>Buy</b>\" url='@']", str),
        ('<!-- wp:social-link {"url":"@"} /-->', in_comment),
        ('<!-- wp:a/b {"a":[{"url":"@"}]} /-->', lambda url: in_comment(url, r"\u0026amp;")),
        (r'<!-- wp:a/faq {"a":"\u003ca href=\u0022@\u0022\u003ex"} /-->', lambda u: in_comment(html(u))),
        ('[{"link":{"url":"@"}}]', lambda url: url.replace("/", r"\/")),
        (r'[["<a href=\"@\">x<\/a>"]]', lambda url: html(url).replace("/", r"\/")),
        ('<div data-href="@" onclick="window.open(\'@\')">', html),
        ('<div data-card="{&quot;url&quot;:&quot;@&quot;}">', lambda url: html(url).replace("/", r"\/")),
        ('<script type="application/ld+json">{"url":"@"}</script>', str),
    ],
)
def test_the_new_address_is_written_as_the_old_one_was(form, spelt):
    edited = rewrite(form.replace("@", spelt(OLD)))
    assert edited.text == form.replace("@", spelt(NEW))
    assert edited.mentions and not any(mention.left for mention in edited.mentions)


@pytest.mark.parametrize(
    "text",
    [
        '<a href="@0">x</a> @0 @/b @?x=1 @#reviews @.html @_ @(2)',
        '<a href="https://t.example/?u=@">x</a> https://t.example/?u=@ t.example/?u=@',
        "https://web.archive.org/web/2020/@ archive.org/2020/@ https://t.example/?p=[[@]]",
        '[button url="https://t.example/?u=@"]',
        '<a href="https://other.example/">@</a>',
        '<!-- <a href="@">x</a> --><code>@</code><pre>&lt;a href="@"&gt;</pre><textarea>@</textarea>',
        '<img src="@" data-src="@" alt="@">',
    ],
)
def test_other_addresses_and_samples_stay(text):
    text = text.replace("@", "https://shop.example/item-1")
    edited = rewrite(text, "https://shop.example/item-1")
    assert (edited.text, edited.mentions) == (text, ())


@pytest.mark.parametrize(
    ("stored", "scanned"),
    [
        ("https://shop.example/café?q=a b", "https://shop.example/caf%c3%a9?q=a%20b"),
        ("https://shop.example/?a[]=1|2", "https://shop.example/?a%5B%5D=1%7C2"),
        ("HTTPS://Shop.example", "https://shop.example/"),
        ("//shop.example/a", "https://shop.example/a"),
        ("/go/tent", "https://blog.example/go/tent"),
        ("../go/tent", "https://blog.example/go/tent"),
        ("https://shop.example/?a=1&copy=2", "https://shop.example/?a=1&copy=2"),
        ("https://shop.example/?a=1&amp;amp;b=2", "https://shop.example/?a=1&amp;b=2"),
        ("www.shop.com/a", "www.shop.com/a"),
        ("&#8221;https://shop.com/a&#8243;", "”https://shop.com/a″"),
    ],
)
def test_a_link_is_found_however_the_page_showed_it(stored, scanned):
    text = f'<a href="{stored}">x</a>'
    assert rewrite(text, scanned, new_url="https://b.example/").text == '<a href="https://b.example/">x</a>'
    assert keys_in(text) == {link_key(scanned)}


def test_a_mistyped_link_is_not_its_sound_twin():
    text = '<a href="https:/shop.com/a">x</a><a href="https://shop.com/a">y</a>'
    assert rewrite(text, "https:/shop.com/a", unlink=True).text == 'x<a href="https://shop.com/a">y</a>'


def test_a_cloak_stays_relative():
    edited = rewrite('[b url="/go/a"]', "https://blog.example/go/a", new_url="https://blog.example/go/b")
    assert edited.text == '[b url="/go/b"]'


@pytest.mark.parametrize(
    "form", ['<a href="@">x</a>', "<a href=@>x</a>", "[b url='@']", "See @.", '<!-- wp:a {"u":"@"} /-->']
)
def test_a_new_address_stays_text(form):
    new = "https://b.example/\"'><script>[gallery]-->\\ )?a&lt;b!"
    text = rewrite(form.replace("@", "https://a.example/"), "https://a.example/", new_url=new).text
    assert keys_in(text) == {link_key(new.replace("\\", "%5C"))}
    assert all(text.count(mark) == form.count(mark) for mark in ("<", ">", '"', "'", "[", "]", "-->"))


def test_edits_do_not_chain():
    a, b, c = (f"https://shop.example/{name}" for name in "abc")
    assert Rewriter([LinkEdit(a, b), LinkEdit(b, c)]).rewrite(f"{a} {b}", BASE).text == f"{b} {c}"


def test_fields_and_plain_text_are_not_escaped():
    assert rewrite(OLD, syntax=Syntax.ADDRESS).text == NEW
    edited = rewrite("<a> ▶https://a.example/x!", "https://a.example/x", Syntax.TEXT)
    assert edited.text == f"<a> ▶{NEW}!"
    assert json.loads(rewrite('{"u":"https://a.example/x"}', "https://a.example/x").text) == {"u": NEW}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('A <a rel="x" href="@"><b>good</b> tent</a>.', "A <b>good</b> tent."),
        ('<figure><a href="@"><img src="t.jpg"/></a></figure>', '<figure><img src="t.jpg"/></figure>'),
        ('<a href="@">never closed <a href="/b">b</a>', 'never closed <a href="/b">b</a>'),
        ('<a id="top" href="@">x</a>', '<a id="top">x</a>'),
        (
            '<!-- wp:button --><a class="wp-block-button__link" href="@" target="_blank" rel="x">Buy</a>',
            '<!-- wp:button --><a class="wp-block-button__link">Buy</a>',
        ),
        (
            r'<!-- wp:a/faq {"a":"\u003ca href=\u0022@\u0022\u003ex\u003c/a\u003e"} --><a href="@">x</a>',
            '<!-- wp:a/faq {"a":"x"} -->x',
        ),
    ],
)
def test_unlinking_keeps_the_words_or_picture(text, expected):
    edited = rewrite(text.replace("@", "https://a.example/"), "https://a.example/", unlink=True)
    assert edited.text == expected
    assert not any(mention.left for mention in edited.mentions)


@pytest.mark.parametrize("edit", [{"unlink": True}, {"sponsor": True}])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[button url="@"]', "shortcode"),
        ('<!-- wp:file {"href":"@"} --><div><a href="@">x</a></div><!-- /wp:file -->', "block"),
        ('<!-- wp:a/button --><a class="button" href="@">x</a><!-- /wp:a/button -->', "block"),
        ("See @", "as text"),
    ],
)
def test_what_cannot_be_changed_safely_is_left_with_the_reason(text, cause, edit):
    text = text.replace("@", html(OLD))
    edited = rewrite(text, **edit)
    assert edited.text == text
    assert [cause in mention.left for mention in edited.mentions] == [True]


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('href="@"', 'href="@" rel="sponsored"'),
        ("href='@' id=a", "href='@' rel='sponsored' id=a"),
        ('rel="nofollow noopener" href="@"', 'rel="nofollow noopener sponsored" href="@"'),
        ('href="@" rel=""', 'href="@" rel="sponsored"'),
        ('href="@" rel=nofollow', 'href="@" rel="nofollow sponsored"'),
        ('href="@" REL="Sponsored"', 'href="@" REL="Sponsored"'),
    ],
)
def test_marking_as_sponsored(attributes, expected):
    edited = rewrite(f"<a {attributes}>x</a>".replace("@", OLD), new_url=NEW, sponsor=True)
    assert edited.text == f"<a {expected}>x</a>".replace("@", NEW)


def test_the_words_around_each_link():
    long = "word " * 30
    text = f'<h2>Tents</h2><p>We <em>like</em> <a href="{OLD}">this &amp; that</a>, a lot.</p><p>{long}<a href="{OLD}"><img alt="Tent"></a> {long}'  # noqa: E501
    first, second = rewrite(text).mentions
    assert first == Mention(OLD, "We like ", "this & that", ", a lot.")
    assert (second.before[:6], second.words, second.after[-6:]) == ("…word ", "Tent", " word…")
