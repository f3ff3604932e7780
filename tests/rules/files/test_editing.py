import pytest

from brokenly.rules.edits.rewrite import Rewriter
from brokenly.rules.edits.undo import undone
from brokenly.rules.edits.values import LinkEdit, Mention, Syntax

OLD, NEW = "https://shop.example/old", "https://shop.example/new?a=1&b=2"


def edited(text, syntax=Syntax.MARKDOWN, **edit):
    return Rewriter([LinkEdit(OLD, **edit)]).rewrite(text, "post.md", syntax)


@pytest.mark.parametrize(
    "text",
    [
        "Caf\udce9 ☕ [a *b*](@ 'T')\r\n",
        "[a](<@>) <@> **@**, [@](@)",
        "[a][r] [r] [r][]\r\n\r\n[r]:\r\n  @ (T)",
        "[unused]: @",
        "|a|\n|-|\n|@|",
        "---\na: @\nb: \"@\"\nc: ['@']\n---",
        '{{< buy url="@" >}} {% buy @ %} <Buy href="@" />',
        "<div>\n[a](@)\n</div>",
    ],
)
@pytest.mark.parametrize("syntax", [Syntax.MARKDOWN, Syntax.MDX])
def test_only_the_address_changes_and_never_in_code(text, syntax):
    code = f"\n\n`{OLD}`\n\n```\n[a]({OLD})\n```\n<!-- {OLD} -->"
    result = edited(text.replace("@", OLD) + code, syntax, new_url=NEW)
    assert result.text == text.replace("@", NEW) + code


@pytest.mark.parametrize(
    ("text", "new", "written"),
    [
        ("[a](@)", "/a_(b)", "/a_(b)"),
        ("[a](@)", "/a) b|c", "/a%29%20b%7Cc"),
        ("[a](@)", "/?a&copy;", "/?a&amp;copy;"),
        ('<a href="@">a</a>', "/?a&b", "/?a&amp;b"),
        ("---\na: '@'\n---", "/it's", "/it%27s"),
        ("See @.", "/a.", "/a%2E"),
    ],
)
def test_a_new_address_cannot_break_out_of_its_place(text, new, written):
    result = edited(text.replace("@", OLD), new_url="https://shop.example" + new)
    assert result.text == text.replace("@", "https://shop.example" + written)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ('Buy [the **[best]** one](@ "T"){:rel="nofollow"}.', "Buy the **[best]** one."),
        ("[![A kettle](k.png)](@)", "![A kettle](k.png)"),
        ("[a][r], [R][] and [r].\r\n\r\n[r]: @ 'T'\r\n[s]: /s\r\n", "a, R and r.\r\n\r\n[s]: /s\r\n"),
        ("[a][r] ![b][r]\n\n[r]: @", "a ![b][r]\n\n[r]: @"),
        ('*<a href="@">a</a>*', "*a*"),
        ('<a href="@">*a*</a>', "*a*"),
    ],
)
def test_unlinking_keeps_the_words_and_can_be_undone_after_other_edits(text, left):
    before, after = (f"It starts here.\n\n{one}".replace("@", OLD) for one in (text, left))
    assert edited(before, unlink=True).text == after
    assert undone(before, after, f"New.\n{after}") == f"New.\n{before}"


@pytest.mark.parametrize("text", ["@", "<@>", "[@](@)", "[r]: @", "---\na: @\n---", '{{< buy "@" >}}'])
def test_what_cannot_be_unlinked_is_left_with_a_reason(text):
    result = edited(text.replace("@", OLD), unlink=True)
    assert result.text == text.replace("@", OLD)
    assert [bool(mention.left) for mention in result.mentions] == [True]


def test_only_html_gains_a_rel():
    result = edited(f'[a]({OLD}) <a href="{OLD}">b</a>', sponsor=True)
    assert result.text == f'[a]({OLD}) <a href="{OLD}" rel="sponsored">b</a>'


def test_a_preview_quotes_the_words_as_a_reader_sees_them():
    result = edited(f"# Tea\n\nI *love* [this kettle]({OLD}) and [that](/x).\r\n", new_url=NEW)
    assert result.mentions == (Mention(OLD, "I love ", "this kettle", " and that.", line=3),)


def test_a_definition_stays_while_a_link_that_is_left_needs_it():
    result = edited(f"[{OLD}][a] and [tent][a]\n\n[a]: {OLD}\n", unlink=True)
    assert result.text == f"[{OLD}][a] and tent\n\n[a]: {OLD}\n"
