import pytest

from brokenly.rules.affiliate.cloaks import could_be_bare_cloak, has_cloak_prefix, may_act

CASES = [
    (
        may_act,
        "/logout /account/logout /wp-login.php /blog/wp-admin/ /xmlrpc.php /wp-cron.php /cart/add /basket/ "
        "/?add-to-cart=7 /p?a=1&amp;_wpnonce=x /?action=trash /ucp.php?mode=register /Warenkorb/ "
        "/d%C3%A9connexion /cerrar-sesion /unsubscribe/abc /go/checkout /customer_authentication/redirect",
        "/ /best-golf-cart-covers/ /go/cart-cover /how-to-delete-an-account/ /basket/nba-finals/ "
        "/?s=login /shop?page=2&sort=new /?transaction=1",
    ),
    (
        has_cloak_prefix,
        "/go/x /Recommends/tent/ /out/x /refer/x /blog/go/x /?go=tent /link/tent /go.php?id=1",
        "/go/ /go /golf/x /go/page/2/ /tag/go/x /?go= /blog/links/x",
    ),
    (
        could_be_bare_cloak,
        "/ridge-deal /ridge-deal/ /shop.com /gear/quilt /tent?subid=1",
        "/ /category/tents /2024/05/tent/ /tent/2/ /tent/print/ /wp-content/a "
        "/deal?x=1 /feed/ /guide.pdf /about.html /logout /2024/",
    ),
]


@pytest.mark.parametrize(
    ("rule", "path", "expected"),
    [(rule, path, paths is yes) for rule, yes, no in CASES for paths in (yes, no) for path in paths.split()],
)
def test_a_sites_own_paths_are_told_apart(rule, path, expected):
    assert rule(f"https://blog.example{path}") is expected
