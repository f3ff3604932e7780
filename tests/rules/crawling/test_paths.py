from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.rules.crawling.paths import PathFilter

SITE = "https://blog.example"


@pytest.mark.parametrize(
    ("typed", "path", "matches"),
    [
        ("/blog/", "/blog/tents", True),
        ("/blog/", "/blog", True),
        ("/blog/", "/blogroll", False),
        (" blog ", "/Blog/tents", True),
        ("blog", "/my/blog", False),
        ("/tag/*", "/tag/tents/", True),
        ("*/amp/", "/post/amp/", True),
        ("/café/", "/caf%C3%A9/x", True),
        ("?print=", "/a?print=1", True),
        ("about.html", "/about.html", True),
        ("https://www.blog.example/blog/", "/blog/a", True),
        ("blog.example/blog/", "/blog/a", True),
    ],
)
def test_patterns_as_typed(typed, path, matches):
    assert PathFilter([typed], []).allows(SITE + path) is matches
    assert PathFilter([], [typed]).allows(SITE + path) is not matches


def test_exclude_wins_and_blank_lines_mean_nothing():
    assert not PathFilter(["/blog/"], ["/blog/old"]).allows(SITE + "/blog/old/a")
    assert PathFilter([" "], [""]).allows(SITE + "/a")


@given(st.text("ab*", max_size=6), st.text("ab", max_size=8))
def test_wildcards_agree_with_the_shell(pattern, path):
    assert PathFilter([f"/{pattern}"], []).allows(f"{SITE}/{path}") is fnmatchcase(path, pattern + "*")
