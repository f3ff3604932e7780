"""Signing in and out, and the one-time links at which a password is chosen."""

from collections.abc import Callable
from functools import partial

from starlette.background import BackgroundTask
from starlette.responses import Response
from starlette.routing import Route

from brokenly.model.errors import InvalidInput, NotFound
from brokenly.service.actions import access, users
from brokenly.service.addresses import access_path
from brokenly.store.accounts.access import has_users
from brokenly.store.tables.access import LinkPurpose, User
from brokenly.web.framework.page_request import SESSION_COOKIE, PageRequest
from brokenly.web.framework.routing import Handler, get, post


def sign_in_page(visit: PageRequest) -> Response:
    if visit.request.app.state.demo_account_id is not None:
        return visit.redirect("/")
    return visit.render("sign_in.html", has_users=has_users(visit.db))


def sign_in(visit: PageRequest) -> Response:
    user = access.authenticate(visit.db, visit.field("email"), visit.field("password"), visit.address)
    return _enter(visit, user)


def sign_out(visit: PageRequest) -> Response:
    access.end_session(visit.db, visit.session_token or "")
    response = visit.redirect("/sign-in", "You are signed out.")
    response.delete_cookie(SESSION_COOKIE)
    return response


def setup_page(visit: PageRequest) -> Response:
    access.check_setup(visit.db, visit.part("token"))
    return visit.render("setup.html", shortest=access.SHORTEST_PASSWORD)


def set_up(visit: PageRequest) -> User:
    return access.set_up(visit.db, visit.part("token"), visit.field("email"), new_password(visit))


def link_page(purpose: LinkPurpose, visit: PageRequest) -> Response:
    """Looking spends nothing, since mail scanners open every link."""
    link = users.open_link(visit.db, purpose, visit.part("token"))
    return visit.render("choose_password.html", link=link, shortest=access.SHORTEST_PASSWORD)


def use_link(purpose: LinkPurpose, visit: PageRequest) -> User:
    return users.use_link(visit.db, purpose, visit.part("token"), new_password(visit))


def forgotten_page(visit: PageRequest) -> Response:
    return visit.render("forgotten.html", asked=bool(visit.query("asked")))


def ask_for_reset(visit: PageRequest) -> Response:
    email = access.checked_email(visit.field("email"))
    response = visit.redirect("/forgotten?asked=1")
    if visit.settings.smtp_url:  # after the answer, whose speed would otherwise show who is a user
        response.background = BackgroundTask(users.mail_reset_link, visit.db, visit.settings, email)
    return response


def new_password(visit: PageRequest) -> str:
    if visit.field("password") != visit.field("repeated"):
        raise InvalidInput("The two passwords differ.", "repeated")
    return visit.field("password")


def _enter(visit: PageRequest, user: User) -> Response:
    """A session that is theirs already is kept, so that the forms in their other tabs still work."""
    if not _is_signed_in_as(visit, user.email):
        visit.use_session(access.start_session(visit.db, user))
    return visit.back("/")


def _is_signed_in_as(visit: PageRequest, email: str) -> bool:
    found = access.signed_in(visit.db, visit.session_token or "")
    return found is not None and access.is_named(found[0], email)


def _once_more(page: Handler, visit: PageRequest) -> Response:
    visit.error = InvalidInput("The form had expired. Please try once more.")
    response = page(visit)
    response.status_code = 403
    return response


def _stale_sign_in(visit: PageRequest) -> Response:
    """Signing in from another tab has changed the session."""
    return (
        visit.back("/") if _is_signed_in_as(visit, visit.field("email")) else _once_more(sign_in_page, visit)
    )


def _one_time(path: str, page: Handler, use: Callable[[PageRequest], User]) -> list[Route]:
    """The second click of a double click finds the link spent, and so is taken as a sign-in."""

    def act(visit: PageRequest) -> Response:
        try:
            return _enter(visit, use(visit))
        except NotFound as spent:
            try:
                return sign_in(visit)
            except InvalidInput:
                raise spent from None

    def stale(visit: PageRequest) -> Response:
        try:
            return _once_more(page, visit)
        except NotFound:
            if _is_signed_in_as(visit, visit.field("email")):
                return visit.redirect("/")
            raise

    return [get(path, page, public=True), post(path, act, again=page, stale=stale, public=True)]


def _link_routes(purpose: LinkPurpose) -> list[Route]:
    return _one_time(access_path(purpose, "{token}"), partial(link_page, purpose), partial(use_link, purpose))


ROUTES = [
    get("/sign-in", sign_in_page, public=True),
    post("/sign-in", sign_in, again=sign_in_page, stale=_stale_sign_in, public=True),
    post("/sign-out", sign_out),
    get("/forgotten", forgotten_page, public=True),
    post(
        "/forgotten",
        ask_for_reset,
        again=forgotten_page,
        stale=partial(_once_more, forgotten_page),
        public=True,
    ),
    *_one_time("/setup/{token}", setup_page, set_up),
    *_link_routes(LinkPurpose.INVITATION),
    *_link_routes(LinkPurpose.RESET),
]
