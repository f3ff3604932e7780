import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.model.errors import InvalidInput
from brokenly.rules.edits.values import Syntax
from brokenly.rules.files.links import links_of
from brokenly.rules.files.text import Encoding, syntax_of

A, B = "https://shop.example/a?x=1&y=2", "https://shop.example/b"
WIDGET = "//ws-na.amazon-adsystem.com/widgets/q?MarketPlace=US&asins=B000000001&tracking_id=me-20"


def read(text, syntax=Syntax.MARKDOWN):
    return links_of(text, syntax, lambda _: True, lambda _: True)


def found(text, syntax=Syntax.MARKDOWN):
    return [(anchor.url, anchor.line, anchor.text) for anchor in read(text, syntax).anchors]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "links"),
    [
        (f"# T\n\nÉté ☕ [the **good** `one`]({A} 'Title').", [(A, 3, "the good one")]),
        (f"> [two\n> lines](\n> {A})", [(A, 3, "two lines")]),
        (f"[![A kettle](k.png)]({A}) [![](k.png)]({B})", [(A, 1, "A kettle"), (B, 1, "")]),
        (f"[a\0b]({A})", [(A, 1, "a b")]),
        (
            f"{'Words. ' * 20}\n\n{'Words. ' * 20}[a]({A})\n\n[b][r] {'Words. ' * 20}\n\n[r]: {B}",
            [(A, 3, "a"), (B, 7, "b")],
        ),
        (f"Text\n[r]: said so\n[r]: no\n\n[r]: {A}", [(A, 5, "r")]),
        (f"![a picture]({A})", []),
        (
            f"[one][Ü x], [ü X][] [b]\n\n[ü  x]: <{A}> 'T'\n[b]:\n  {B}",
            [(A, 3, "one"), (A, 3, "ü X"), (B, 5, "b")],
        ),
        (f"[for other files]: {A}", [(A, 1, "for other files")]),
        (f"![p][r]\n\n[r]: {A}", []),
        (f"Text[^1]\n\n[^1]: See [it]({A}).", [(A, 3, "it")]),
        (f"<{A}> and ({B}).", [(A, 1, ""), (B, 1, "")]),
        (f"_{B}_\n**{B}**!\n~~{B}~~", [(B, 1, ""), (B, 2, ""), (B, 3, "")]),
        (f"{B}/_x_/y {B}\\_c", [(f"{B}/_x_/y", 1, ""), (f"{B}_c", 1, "")]),
        (f"[{A}]({A})", [(A, 1, "")]),
        (f"|a|b|\n|-|-|\n|{B}|[c]({A})|", [(B, 3, ""), (A, 3, "c")]),
        (f"[a]({B}_(c)) [b]({B}\\_\\))", [(f"{B}_(c)", 1, "a"), (f"{B}_)", 1, "b")]),
        (f"[a](<{B} c>) [b]({B} d)", [(f"{B} c", 1, "a"), (f"{B} d", 1, "b")]),
        (f"[a]({A.replace('&', '&amp;')}) [b]({B}?a&copy=1)", [(A, 1, "a"), (f"{B}?a&copy=1", 1, "b")]),
        (
            "[a](www.shop.example.com/a) [b](/about/) [c](other.md) [d](#top) <me@example.com>",
            [("www.shop.example.com/a", 1, "a")],
        ),
        (f'<div>\n<a class="b"\n  href="{A}">Buy</a>\n[c]({B})\n</div>', [(A, 3, "Buy"), (B, 4, "c")]),
        (f'<div>\n\n    <a href="{A}">Buy</a>\n\n</div>\n\n    <a href="{B}">', [(A, 3, "Buy")]),
        (f"If a <b then [c]({A}) > d", [(A, 1, "c")]),
        (f"`{A}` ``[a]({A})``\n\n```\n[a]({A})\n[r]: {A}\n```\n\n    {A}\n\n~~~\n{A}", []),
        (f"- a\n\n    [b]({A})\n\n      ```\n      {B}\n      ```", [(A, 3, "b")]),
        (f'<!-- [a]({A}) {{{{< b url="{A}" >}}}} -->\n\n<pre>[a]({A})</pre>', []),
        (f"{{% highlight md %}}\n[a]({A})\n\n[r]: {A}\n{{% endhighlight %}}\n[b]({B})", [(B, 6, "b")]),
        (f'{{{{< highlight md >}}}}\n{A}\n{{{{< /highlight >}}}} {{{{</* b "{A}" */>}}}}', []),
        (f'{{{{< buy\n  url="{A}"\n  image="{B}" text="Kettle" >}}}}', [(A, 2, "Kettle")]),
        (f"{{{{% buy `{A}` %}}}}Get it{{{{% /buy %}}}} {{{{<buy {B}>}}}}", [(A, 1, "Get it"), (B, 1, "")]),
        (f"{{% include buy.html url='{A}' %}} `{{% include x url='{B}' %}}`", [(A, 1, "")]),
        (f"{{{{< note >}}}}{B}{{{{< /note >}}}}", [(B, 1, "")]),
        (
            f"---\nbuy: {A} # was {B}\n# old: {B}\nimage: {B}\nmore:\n  - '{B}''s'\n---\n",
            [(A, 2, ""), (f"{B}'s", 6, "")],
        ),
        (f'+++\nbuy = "{A}"\nsays = "See [it]({B})."\n+++\n', [(A, 2, ""), (B, 3, "")]),
        ('{\n  "buy": "https:\\/\\/shop.example\\/a?x=1\\u0026y=2"\n}\n', [(A, 2, "")]),
        (f"---\n\n[a]({A})\n\n---\n", [(A, 3, "a")]),
        (
            f'<iframe src="{WIDGET}"></iframe>\n\n![]({WIDGET})',
            [(f"https:{WIDGET}", 1, ""), (f"https:{WIDGET}", 3, "")],
        ),
    ],
)
def test_markdown(text, links, line_end):
    assert found(text.replace("\n", line_end)) == links


@pytest.mark.parametrize(
    ("text", "links"),
    [
        (f'import X from "./x"\nexport const url = "{A}";', [(A, 2, "")]),
        (f'<Buy\n  href="{A}"\n  style={{{{a: 1}}}}>Kettle</Buy>', [(A, 2, "Kettle")]),
        (f'<Grid items={{[{{url: "{A}"}},\n {{url: `{B}`}}]}} />', [(A, 1, ""), (B, 2, "")]),
        (
            f'<a href={{"{A}"}}>Buy</a> <a href="{B}" style={{{{a: 1}}}}>Too</a>',
            [(B, 1, "Too"), (A, 1, "Buy")],
        ),
        (
            f"<T>\n\n    <Tab>\n        [a]({A})\n        ```\n        {B}\n        ```\n    </Tab>\n</T>",
            [(A, 4, "a")],
        ),
        (f"{{/* [a]({A}) */}}", []),
    ],
)
def test_mdx(text, links):
    assert found(text, Syntax.MDX) == links


def test_html_has_links_and_shortcodes_but_no_markdown():
    text = f"---\nbuy: {B}\n---\n<style>a {{ /* c */ b: c }}</style>[a]({B})\n"
    text += f'    <A HREF={A}>Buy</A>\n{{% buy "{B}" %}}'
    assert found(text, Syntax.TEMPLATE) == [(B, 2, ""), (A, 5, "Buy"), (B, 6, "")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"[a]({B}?tag={{{{ site.tag }}}})", "variable"),
        (f"[a]({B}?tag={{{{site.tag}}}})", "variable"),
        (f'<a href="{B}/{{{{ .Id }}}}">a</a>', "variable"),
        (f"<Buy href={{`{B}/${{id}}`}} />", "variable"),
        ('{{< amazon asin="B000000001" >}}', "product's code"),
        ("[a](/go/kettle)", "redirect"),
        ("Words. " * 20 + "[a](/go/kettle)", "redirect"),
    ],
)
def test_an_address_that_only_the_published_site_completes_is_told_of_and_not_guessed(text, cause):
    links = read(text)
    assert links.anchors == []
    assert [cause in hider for hider in links.hidden_by] == [True]


def test_only_html_can_be_asked_for_a_rel():
    text = f'[a]({A}) [b]({B}){{:rel="Sponsored nofollow"}} <a href="{B}">c</a>'
    marks = [(anchor.rel, anchor.takes_rel) for anchor in read(text).anchors]
    assert marks == [("", False), ("sponsored nofollow", False), ("", True)]


@pytest.mark.parametrize(
    "text", ["---\ntitle: 'It''s'\n---", '+++\ntitle = "It\'s"\n+++', "Hi\n# It's", "<title>It's</title>"]
)
def test_titles(text):
    assert read(text).title == "It's"


@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff"), ("cp1252", "")],
)
def test_any_encoding_reads_alike_and_comes_back_whole(encoding, mark):
    content = f"{mark}---\r\nbuy: {B}\r\n---\r\n[Café – “x”]({A})".encode(encoding)
    text = Encoding.of(content).text_of(content)
    assert found(text) == [(B, 2, ""), (A, 4, "Café – “x”")]
    assert Encoding.of(content).bytes_of(text) == content


@pytest.mark.parametrize("content", ["text".encode("utf-16-le"), "text".encode("utf-16")[:-1]])
def test_what_is_not_text_is_not_taken_for_a_file_with_no_links(content):
    with pytest.raises(InvalidInput, match="Save it again"):
        Encoding.of(content).text_of(content)


def test_endings_count_in_any_case():
    assert list(map(syntax_of, ("a.MD", "b.Mdx", "c.HTM", "md"))) == ["markdown", "mdx", "template", None]


PIECES = [
    *"[]()<>`*_\\|!\n\r\t \"'{}é☕\udce9",
    "    ",
    "```",
    "---\n",
    "[r]: ",
    "[r]",
    "[]",
    "<a href=",
    "</a>",
    "> ",
    "- ",
]


@given(
    st.lists(st.sampled_from([*PIECES, B, f"[a]({B})"]), max_size=25), st.sampled_from(["markdown", "mdx"])
)
def test_whatever_is_found_is_on_the_line_that_is_given(pieces, syntax):
    text = "".join(pieces)
    for url, line, _ in found(text, Syntax(syntax)):
        assert "shop.example" in url
        assert "shop.example" in "".join(text.splitlines()[line - 1 :])


@pytest.mark.parametrize(
    ("key", "is_link"),
    [
        ("hardcover", True),
        ("silicone_mat", True),
        ("cover", False),
        ("bookCover", False),
        ("app_icon", False),
    ],
)
def test_a_setting_names_a_picture_only_by_a_word_of_its_own(key, is_link):
    assert bool(found(f"---\n{key}: {B}\n---\n")) is is_link
