import pytest

from brokenly.rules.traffic.fit import is_of_this_site

USUAL = ["/", "/about", "/contact", "/privacy-policy", "/de/impressum", "/blog/page/2", "/category/news"]


def named(stem, count):
    return [f"/{stem}-{number}" for number in range(count)]


def viewed(paths, views=5):
    return dict.fromkeys(paths, views)


OTHERS = viewed(named("recipe", 200)) | viewed(USUAL, 9000)
CASES = {
    "the whole site": (50, viewed(named("post", 50)), True),
    "its top three pages": (1000, viewed(["/", *named("post", 2)]), True),
    "one post": (1000, viewed(named("post", 1)), True),
    "the homepage alone": (50, viewed(["/"]), True),
    "a partial crawl": (5, viewed(named("post", 2000)), True),
    "only the homepage crawled": (0, viewed(["/", *named("post", 2000)]), True),
    "mostly deleted posts": (20, viewed([*named("post", 6), *named("old", 3000)]), True),
    "most posts unvisited": (1000, viewed([*named("post", 60), *named("old", 3000)]), True),
    "one hit among strays": (50, viewed(named("old", 200)) | {"/post-1": 900}, True),
    "another site": (50, OTHERS, False),
    "another site, beside a tiny one": (1, OTHERS, False),
    "another site's top three": (50, viewed(["/", "/about", "/recipe-1"]), False),
    "a name shared by chance": (5, OTHERS | viewed(["/post-1"]), False),
    "a sister site": (1000, viewed([*named("post", 12), *named("recipe", 900)]), False),
    "no views at all": (50, viewed(["/", "/recipe-1"], 0), False),
}


@pytest.mark.parametrize("name", CASES)
def test_an_export_must_match_more_than_any_site_would(name):
    posts, views, fits = CASES[name]
    assert (
        is_of_this_site(views, [f"https://blog.com{path}" for path in USUAL + named("post", posts)]) is fits
    )
