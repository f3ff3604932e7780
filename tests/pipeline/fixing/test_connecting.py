import httpx
import pytest

from brokenly.model.errors import Conflict
from brokenly.service.actions import wordpress as connecting
from brokenly.service.actions.sites import add_site, site_named
from tests.pipeline.fixing.conftest import DEAD, NEW, Blog, states
from tests.support.internet import Reply, redirect
from tests.support.wordpress import paragraphs

POINTER = '<title>Blog</title><link rel="https://api.w.org/" href="{}">'


def works(wordpress, password):
    me = f"{wordpress.url}/wp-json/wp/v2/users/me"
    return httpx.get(me, auth=(wordpress.user, password), trust_env=False).is_success


def test_a_password_is_kept_encrypted_tested_and_forgotten(blog, wordpress, tmp_path):
    assert blog.run("wordpress", "status", wordpress.url) == (
        0,
        f"Connected to {wordpress.url}/wp-json/ as admin.\n",
    )
    assert not any(wordpress.app_password.encode() in file.read_bytes() for file in tmp_path.iterdir())
    with wordpress.plugin("add_filter('wp_is_application_passwords_available', '__return_false');"):
        status, printed = blog.run("wordpress", "status", wordpress.url)
        assert status == 1 and "turned off" in printed
        assert "turned off" in blog.fix("tidy", status=2)

    assert "not connected" in blog.run("wordpress", "disconnect", wordpress.url)[1]
    assert works(wordpress, wordpress.app_password)


def test_a_password_that_fails_is_not_saved_and_the_cause_is_named(unconnected, wordpress):
    attempts = {
        "that you sign in with does not work": ("admin", wordpress.password),
        "may not edit posts": ("subscriber", wordpress.add_user("subscriber")[1]),
        "Give an application password": ("admin", " "),
    }
    for cause, login in attempts.items():
        status, printed = unconnected.connect(*login)
        assert status == 2 and cause in printed
    assert "not connected" in unconnected.run("wordpress", "status", wordpress.url)[1]


def test_connecting_adds_a_site_only_if_it_succeeds(db, internet, wordpress):
    blog = Blog(wordpress)
    assert blog.connect(password="wrong")[0] == 2 and "127.0.0.1" not in blog.run("site", "list")[1]
    assert blog.connect()[0] == 0
    assert "Scan" in blog.fix("tidy", status=2)


def test_plain_permalinks_and_a_hidden_pointer_are_no_obstacle(unconnected, wordpress):
    wordpress.php("$wp_rewrite->set_permalink_structure(''); flush_rewrite_rules();")
    post = wordpress.rest("POST", "/posts", title="Stoves", content=paragraphs({"a": DEAD}), status="publish")
    hidden = "remove_action('wp_head', 'rest_output_link_wp_head');"
    with wordpress.plugin(hidden + "remove_action('template_redirect', 'rest_output_link_header', 11);"):
        assert unconnected.connect()[0] == 0
    assert "rest_route" in unconnected.connect()[1] and "?p=" in post["link"]
    assert states(unconnected.fix("replace", DEAD, NEW, "--apply")) == {"Stoves": "fixed"}


def test_a_password_from_the_authorise_flow_is_swapped_and_later_revoked(
    unconnected, wordpress, db, settings, account
):
    site = site_named(db, account.id, wordpress.url)
    address = connecting.authorise_address(db, settings, site, "https://b.example/ok", "https://b.example/no")
    assert address.startswith(f"{wordpress.url}/wp-admin/authorize-application.php?app_name=Brokenly")
    received = wordpress.rest("POST", "/users/me/application-passwords", name="Approved")["password"]

    connecting.connect(db, settings, site, "admin", received, issued=True)
    assert not works(wordpress, received) and not connecting.test(db, settings, site).problem
    connecting.disconnect(db, settings, site)
    assert len(wordpress.rest("GET", "/users/me/application-passwords")) == 1


@pytest.mark.parametrize(
    ("root", "cause"),
    [
        ("https://other.example/wp-json/", "only ever sent to the site's own address"),
        ("http://myblog.example/wp-json/", "redirect"),
        ("https://myblog.example/wp-json/", "redirect"),
        ("https://myblog.example/nothing/", "No WordPress REST API"),
    ],
)
def test_the_password_goes_only_to_the_site_over_https(db, settings, account, internet, root, cause):
    internet.routes |= {
        "https://myblog.example/": POINTER.format(root),
        "https://myblog.example/wp-json/wp/v2/users/me": redirect("https://other.example/me"),
        "https://myblog.example/nothing/wp/v2/users/me": Reply(404, "Not found"),
    }
    site, _ = add_site(db, account.id, "myblog.example", by_operator=True)
    with pytest.raises(Conflict, match=cause):
        connecting.connect(db, settings, site, "admin", "secret")
    told = [one.url for one in internet.requests if "authorization" in map(str.lower, one.headers)]
    assert all(url.startswith("https://myblog.example/") for url in told)
    assert not internet.asked("other.example")
