import pytest

from brokenly.model.errors import Conflict
from brokenly.rules.wordpress.addresses import trusted_root


@pytest.mark.parametrize(
    ("host", "typed_by_operator", "scheme"),
    [
        ("blog.example", True, "https"),
        ("127.0.0.1:8080", False, "https"),
        ("127.0.0.1:8080", True, "http"),
        ("blog.test", True, "http"),
    ],
)
def test_only_a_local_site_that_the_operator_typed_may_do_without_https(host, typed_by_operator, scheme):
    root = trusted_root(f"http://{host}/wp-json/", f"http://{host}/", typed_by_operator)
    assert root == f"{scheme}://{host}/wp-json/"


@pytest.mark.parametrize("host", ["cdn.blog.example", "blog.example:8443", "blog.example@other.example"])
def test_another_host_is_never_trusted(host):
    with pytest.raises(Conflict):
        trusted_root(f"https://{host}/wp-json/", "https://www.blog.example/", True)
