"""Signing in and out, and making the first user."""

from starlette.responses import Response

from brokenly.model.errors import InvalidInput
from brokenly.service.actions import access
from brokenly.store.accounts.access import has_users
from brokenly.web.framework.page_request import SESSION_COOKIE, PageRequest
from brokenly.web.framework.routing import get, post


def sign_in_page(visit: PageRequest) -> Response:
    if visit.request.app.state.demo_account_id is not None:
        return visit.redirect("/")
    return visit.render("sign_in.html", has_users=has_users(visit.db))


def sign_in(visit: PageRequest) -> Response:
    user = access.authenticate(visit.db, visit.field("email"), visit.field("password"), visit.address)
    visit.use_session(access.start_session(visit.db, user))
    return visit.back("/")


def sign_out(visit: PageRequest) -> Response:
    access.end_session(visit.db, visit.session_token or "")
    response = visit.redirect("/sign-in", "You are signed out.")
    response.delete_cookie(SESSION_COOKIE)
    return response


def setup_page(visit: PageRequest) -> Response:
    access.check_setup(visit.db, visit.part("token"))
    return visit.render("setup.html", shortest=access.SHORTEST_PASSWORD)


def set_up(visit: PageRequest) -> Response:
    user = access.set_up(visit.db, visit.part("token"), visit.field("email"), new_password(visit))
    visit.use_session(access.start_session(visit.db, user))
    return visit.redirect("/")


def new_password(visit: PageRequest) -> str:
    if visit.field("password") != visit.field("repeated"):
        raise InvalidInput("The two passwords differ.", "repeated")
    return visit.field("password")


ROUTES = [
    get("/sign-in", sign_in_page, public=True),
    post("/sign-in", sign_in, again=sign_in_page, public=True),
    post("/sign-out", sign_out),
    get("/setup/{token}", setup_page, public=True),
    post("/setup/{token}", set_up, again=setup_page, public=True),
]
