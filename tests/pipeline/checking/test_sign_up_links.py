from tests.support import markup

SERVICE = "https://www.mailer.example"


def test_a_paid_link_to_a_sign_up_form_is_checked_but_none_that_may_act(scan, internet):
    form, gone, acts = (
        SERVICE + path for path in ("/signup?ref=a", "/register?irclickid=b", "/signup?token=c")
    )
    links = "".join(f'<a rel="sponsored" href="{url}">Try it</a>' for url in (form, gone, acts))
    internet.publish({"/post/": markup.page("Post", markup.PROSE + links)})
    internet.routes[form] = markup.page("Sign up", '<form><input type="email"><input type="password"></form>')
    assert scan().statuses == {form: "healthy", gone: "broken"}
    assert not internet.asked(acts)
