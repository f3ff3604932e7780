"""The rule must never pass a text that the real filter would alter."""

import json
import random

import pytest

from brokenly.rules.wordpress import kses

KEPT = [
    "Plain words, with “quotes”, a \\ and 🏕.\r\n",
    '<p class="a b" data-x-y="1">Pots &amp; pans &#8211; &nbsp;&eacute;</p>',
    '<a href="https://shop.example/a?b=1&amp;c=d:e" rel="sponsored noopener" target="_blank">x</a>',
    "<a href='/go/stove'>x</a>",
    '<img src="/a.png" alt="" width="3" />',
    '<td style="color:#fff;padding-top:var(--wp--gap);font-size: 2em">',
    '<!-- wp:image {"id":3,"sizeSlug":"large"} --><figure></figure><!-- /wp:image -->',
    '<!-- wp:block {"ref":6} /-->',
    "<!--more-->",
    '[button url="https://shop.example/a"]',
    '<video controls src="/v.mp4"></video>',
]
RISKY = [
    "<iframe src='/v'></iframe>", '<script>a()</script>', '<svg></svg>', '<form>', '<picture>', '<source>',
    "<p onclick='a()'>", '<p style="display:flex">', '<p style="color:rgb(1,2,3)">',
    '<p style="color:red;">', '<img srcset="a 2x">', '<a href="javascript:a()">', '<a href="sms:1">',
    '<a href="/a:b">', '<p style="">', '<a download="a">', '<p id="a" id="b">', '<br/>', '<p  id=a>',
    '<p\n>', '<a title="a > b">', "</p id='a'>", '&', '&#38;', '&#39;', '&#x027;', '&#128512;', '&#0;',
    '&bogus;', '&apos;', '<', '>', 'a < b', '\x0b', '\x00', '<!-- a -- b -->', '<!-- <b> -->', '<!--',
    '<!---->', '<!-- a & b -->', '<P CLASS="a">', "<hr data-A='1'>", '<!-- wp:x {"a":"b\\u0026c"} /-->',
    '<!-- wp:x {"a":"\\u003cscript\\u003e"} /-->', '<!-- wp:x {"a":{}} /-->', '<!-- wp:x {"a":"\\/"} /-->',
    '<!-- wp:x {"a":"\\u00e9"} /-->', '<!-- wp:core/x /-->', '<!-- wp:x {"a":[]} /-->',
    '<!-- wp:x {"a":"\\""} /-->', '<!-- wp:x {broken} /-->', '<!-- wp:x {"a":1.50} /-->',
    '<!-- wp:group -->', '<!-- /wp:group -->', '<!-- wp:x {"a":"b\\u002d\\u002dc"} /-->',
]  # fmt: skip
FILTER = """kses_init_filters();
echo json_encode(array_map(fn($text) => wp_unslash(wp_filter_post_kses(wp_slash($text))),
    json_decode(file_get_contents('%s'))));"""


def passes(text):
    return not kses.removed_from(text) and not kses.is_respelt(text)


@pytest.mark.parametrize("text", KEPT)
def test_ordinary_markup_passes(text):
    assert passes(text)


def test_what_passes_comes_through_the_real_filter_unchanged(wordpress_server, tmp_path):
    chance = random.Random(12)
    mixed = ("".join(chance.choices(KEPT * 8 + RISKY, k=chance.randint(2, 6))) for _ in range(1500))
    passing = list(filter(passes, [*KEPT, *RISKY, *mixed]))
    (tmp_path / "texts").write_text(json.dumps(passing))
    saved = json.loads(wordpress_server.php(FILTER % (tmp_path / "texts")))
    assert len(passing) > 100
    assert [pair for pair in zip(passing, saved, strict=True) if pair[0] != pair[1]][:8] == []


@pytest.mark.parametrize(
    ("saved", "is_same"),
    [
        ('<a href="/a&amp;b" target="x" rel="noopener">y</a><br />', True),
        ('<a href="/a&b">y</a><br/>', False),
    ],
)
def test_respelling_is_told_from_harm(saved, is_same):
    assert kses.says_the_same('<a href="/a&b" target="x">y</a><br/>', saved) is is_same
