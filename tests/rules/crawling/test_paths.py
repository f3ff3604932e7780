from contextlib import suppress
from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokenly.model.errors import InvalidInput
from brokenly.rules.crawling.paths import PathFilter, checked_paths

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


BOTH = ["/archive/", "/tag/"]
READ_AS = {
    "/archive/, /tag/": BOTH,
    "/archive/,/tag/,": BOTH,
    "/archive/ ; /tag/": BOTH,
    "/archive/|/tag/": BOTH,
    "/archive/ /tag/": BOTH,
    "/archive/、/tag/": BOTH,
    '"/archive/", "/tag/"': BOTH,
    "“/archive/” “/tag/”": BOTH,
    "/archive/, /tag/  # old stuff, /keep/": BOTH,
    "archive, tag": ["archive", "tag"],
    "/archive/,tag/": ["/archive/", "tag/"],
    "https://blog.example/a/,https://blog.example/b/": ["https://blog.example/a/", "https://blog.example/b/"],
    "# old stuff": [],
    "#/archive/": [],
    ",": [],
    "/news,12.html": ["/news,12.html"],
    "/my trips/": ["/my trips/"],
    "/file.*": ["/file.*"],
}


@pytest.mark.parametrize("line", READ_AS)
def test_a_line_is_read_as_meant_whether_it_is_typed_now_or_was_stored(line):
    assert checked_paths([line], "exclude") == READ_AS[line]
    for path in ("/", "/archive/a", "/tag/a", "/keep/", "/a/", "/news,12.html"):
        for stored, meant in zip(filters_of([line]), filters_of(READ_AS[line]), strict=True):
            assert stored.allows(SITE + path) == meant.allows(SITE + path)


def filters_of(paths):
    return PathFilter(paths, []), PathFilter([], paths)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        *((line, "every page") for line in ("/", "*", "/*", SITE, "blog.example/", "/#old", "/a/, /")),
        *((line, "regular expression") for line in ("^/tag/", "/tag/.*", r"\tag", "/a$", "/(a|b)/")),
        *((line, "not a path") for line in ("Disallow: /tag/", "- /tag/", "!/keep/", '["/a/"]')),
        *((line, "comment") for line in ("old stuff", "// old stuff", "/a/ and /b/", "/a/ (old)")),
        ("archive,tag", "one path or several"),
    ],
)
def test_a_line_that_would_not_do_what_was_meant_is_refused(line, cause):
    with pytest.raises(InvalidInput, match=cause):
        checked_paths([line], "exclude")


@given(st.text("ab/*,; #\"'|", max_size=12))
def test_saving_again_changes_nothing(line):
    with suppress(InvalidInput):
        saved = checked_paths([line], "include")
        assert checked_paths(saved, "include") == saved
