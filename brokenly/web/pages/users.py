"""The forms that invite and remove an account's users."""

from starlette.responses import Response

from brokenly.model.errors import BrokenlyError, Conflict
from brokenly.service.actions import users
from brokenly.store.accounts import access_links
from brokenly.store.tables.access import LinkPurpose, User
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.routing import get
from brokenly.web.pages.account import action, saved


def invite(visit: PageRequest) -> Response:
    inviter, flash = _acting_user(visit), ""
    invited = users.invite(visit.db, visit.account.id, visit.field("email"), inviter, visit.new_secret)
    if invited.is_new and visit.settings.smtp_url:
        try:
            users.mail_invitation(visit.settings, invited, inviter)
            flash = f"The invitation has been mailed to {invited.email}."
        except BrokenlyError as error:
            flash = f"!The invitation was not mailed, so send the link yourself. {error}"
    return visit.showing_secret(saved(visit, "users", flash))


def withdraw(visit: PageRequest) -> Response:
    access_links.withdraw(visit.db, visit.account.id, LinkPurpose.INVITATION, visit.number("invitation"))
    return saved(visit, "users", "Withdrawn. The link no longer works.")


def removal_page(visit: PageRequest) -> Response:
    user = users.colleague(visit.db, visit.account.id, visit.number("user"))
    return visit.render("remove_user.html", user=user, theirs=users.belongings(visit.db, user))


def remove(visit: PageRequest) -> Response:
    user = users.colleague(visit.db, visit.account.id, visit.number("user"))
    users.remove(visit.db, user, _acting_user(visit), keep_mail="keep_mail" in visit.form)
    return saved(visit, "users", f"Removed {user.email}.")


def _acting_user(visit: PageRequest) -> User:
    if not visit.user:
        raise Conflict("The demo has no users.")
    return visit.user


ROUTES = [
    action("users", invite),
    action("users/invitations/{invitation}/withdraw", withdraw),
    get("/account/users/{user}/remove", removal_page),
    action("users/{user}/remove", remove),
]
