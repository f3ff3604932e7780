"""The account's page: its plan and usage, and its settings."""

from typing import Any

from starlette.responses import Response
from starlette.routing import Route

from brokenly.model.errors import Conflict, InvalidInput
from brokenly.rules.amazon.credentials import REGION_OF_VERSION
from brokenly.rules.calendar import check_zone
from brokenly.rules.youtube.key import STEPS
from brokenly.service.actions import access, amazon, feeds, tokens, youtube
from brokenly.service.addresses import access_path
from brokenly.store.accounts import access_links, accounts
from brokenly.store.accounts.access import users_of
from brokenly.store.notifications.outbox import backlog
from brokenly.store.scanning import ledger
from brokenly.web.framework.page_request import MADE_COOKIE, PageRequest
from brokenly.web.framework.routing import Handler, get, post
from brokenly.web.framework.sections import SettingsSection
from brokenly.web.pages.sign_in import new_password

CHARGES_SHOWN = 15


def _plan(visit: PageRequest) -> dict[str, Any]:
    return {
        "usage": ledger.usage(visit.db, visit.account.id),
        "charges": ledger.recent_charges(visit.db, visit.account.id, CHARGES_SHOWN),
    }


def _mail(visit: PageRequest) -> dict[str, Any]:
    waiting, last_error = backlog(visit.db, visit.account.id)
    return {"waiting": waiting, "last_error": last_error}


def _amazon(visit: PageRequest) -> dict[str, Any]:
    connection = amazon.connection(visit.db, visit.settings, visit.account.id)
    return {"connection": connection, "versions": REGION_OF_VERSION}


def _users(visit: PageRequest) -> dict[str, Any]:
    invitations, secret = access_links.invitations(visit.db, visit.account.id), visit.secret_just_made
    made = {
        link.email: visit.full_url(access_path(link.purpose, secret))
        for link in invitations
        if secret and link.digest == access.digest_of(secret)
    }
    return {"users": users_of(visit.db, visit.account.id), "invitations": invitations, "made": made}


def _tokens(visit: PageRequest) -> dict[str, Any]:
    listed, secret = tokens.list_tokens(visit.db, visit.account.id), visit.secret_just_made
    return {
        "tokens": listed,
        "makers": tokens.makers(visit.db, visit.account.id, listed),
        "made": secret and tokens.token_made_from(visit.db, secret),
    }


def _youtube(visit: PageRequest) -> dict[str, Any]:
    return {"connection": youtube.connection(visit.db, visit.settings, visit.account.id), "steps": STEPS[:-1]}


SECTIONS = [
    SettingsSection(
        "plan", "Plan and usage", "Every look at a link is one check. Retries and hops are free.", _plan
    ),
    SettingsSection(
        "users", "Users", "Each can do everything in this account, except change its plan.", _users
    ),
    SettingsSection("mail", "Mail", "Digests and alerts go out through your own mail server.", _mail),
    SettingsSection(
        "amazon", "Amazon's API", "The Creators API reports stock even when pages are blocked.", _amazon
    ),
    SettingsSection(
        "feeds",
        "Product feeds",
        "A shop's feed tells stock when its pages are blocked, and offers replacements.",
        lambda visit: {"feeds": feeds.list_feeds(visit.db, visit.account.id)},
    ),
    SettingsSection(
        "youtube", "YouTube", "A key lets Brokenly read the descriptions of your videos.", _youtube
    ),
    SettingsSection(
        "timezone", "Time zone", "Times are shown in it, and new recipients get their digest by it."
    ),
    SettingsSection(
        "tokens",
        "API tokens",
        "A token opens this account's API, under /v1. It ends when the user who made it is removed.",
        _tokens,
    ),
    SettingsSection(
        "password",
        "Password",
        "Changing it signs you out everywhere else.",
        lambda _: {"shortest": access.SHORTEST_PASSWORD},
    ),
]


def account_page(visit: PageRequest) -> Response:
    sections = [(section, section.load(visit)) for section in SECTIONS]
    response = visit.render("account.html", sections=sections)
    if visit.secret_just_made:  # it is shown once
        response.delete_cookie(MADE_COOKIE)
    return response


def saved(visit: PageRequest, section: str, flash: str = "Saved.") -> Response:
    return visit.redirect(f"/account#{section}", flash)


def action(path: str, handler: Handler) -> Route:
    return post(f"/account/{path}", handler, again=account_page)


def save_time_zone(visit: PageRequest) -> Response:
    accounts.set_time_zone(visit.db, visit.account.id, check_zone(visit.field("timezone")))
    return saved(visit, "timezone")


def create_token(visit: PageRequest) -> Response:
    tokens.create_token(visit.db, visit.account.id, visit.field("name"), visit.user, visit.new_secret)
    return visit.showing_secret(saved(visit, "tokens", ""))


def revoke_token(visit: PageRequest) -> Response:
    tokens.revoke_token(visit.db, visit.account.id, visit.number("token"))
    return saved(visit, "tokens", "Revoked. The token no longer works.")


def change_password(visit: PageRequest) -> Response:
    if not visit.user:
        raise Conflict("The demo has no user, and so no password.")
    try:
        access.authenticate(visit.db, visit.user.email, visit.field("current"), visit.address)
    except InvalidInput:
        raise InvalidInput("The current password is wrong.", "current") from None
    access.set_password(visit.db, visit.user, new_password(visit))
    visit.use_session(access.start_session(visit.db, visit.user))
    return saved(visit, "password", "Your password has been changed.")


ROUTES = [
    get("/account", account_page),
    action("timezone", save_time_zone),
    action("tokens", create_token),
    action("tokens/{token}/revoke", revoke_token),
    action("password", change_password),
]
