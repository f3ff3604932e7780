"""The WordPress section of a site's settings: a pasted password, or WordPress's authorise flow."""

import hmac
import time

from starlette.responses import Response

from brokenly.model.errors import BrokenlyError, Conflict, InvalidInput
from brokenly.service.actions import access, wordpress
from brokenly.store import sites
from brokenly.store.tables.sites import Site
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.routing import get, on_site
from brokenly.web.pages.site_settings import action, saved, settings_page

APPROVAL_SECONDS = 30 * 60
_NOT_ASKED = (
    "That approval was not asked for here, or took too long, so nothing was saved. "
    "Revoke the new application password in your WordPress profile, and connect again."
)


def connect(visit: PageRequest, site: Site) -> Response:
    made = wordpress.connect(visit.db, visit.settings, site, visit.field("user"), visit.field("password"))
    return saved(visit, "wordpress", _connected(made))


def test(visit: PageRequest, site: Site) -> Response:
    found = wordpress.test(visit.db, visit.settings, site)
    if found is None or found.problem:
        raise Conflict((found and found.problem) or "The site is not connected.")
    return saved(visit, "wordpress", "WordPress accepts the password.")


def disconnect(visit: PageRequest, site: Site) -> Response:
    if problem := wordpress.disconnect(visit.db, visit.settings, site):
        return saved(visit, "wordpress", f"!Disconnected. {problem}")
    return saved(visit, "wordpress", "Disconnected. Brokenly no longer has the password.")


def authorise(visit: PageRequest, site: Site) -> Response:
    """Reached by a link, since the content policy lets no form lead to another site. It stores nothing."""
    home, expires = visit.full_url(f"{visit.base}/settings"), str(int(time.time()) + APPROVAL_SECONDS)
    approved = visit.full_url(
        f"/wordpress-approved/{site.id}?expires={expires}&state={_state(visit, expires)}"
    )
    try:
        if not home.startswith("https://"):
            raise InvalidInput("WordPress only sends a password to an HTTPS address. Paste one instead.")
        address = wordpress.authorise_address(visit.db, visit.settings, site, approved, f"{home}#wordpress")
    except (InvalidInput, Conflict) as error:
        visit.error = error
        return settings_page(visit, site)
    return visit.redirect(address)


def approved(visit: PageRequest) -> Response:
    """The password is in this address, so every answer is a redirect, and none passes the address on."""
    section = f"{visit.base}/settings#wordpress"
    try:
        expires = visit.query("expires")
        signed_in = access.signed_in(visit.db, visit.session_token) if visit.session_token else None
        is_ours = hmac.compare_digest(visit.query("state").encode(), _state(visit, expires).encode())
        if not (signed_in and is_ours and time.time() < int(expires)):
            raise InvalidInput(_NOT_ASKED)
        site = sites.get_site(visit.db, signed_in[1].id, visit.number("site"))
        user, password = visit.query("user_login"), visit.query("password")
        made = wordpress.connect(visit.db, visit.settings, site, user, password, issued=True)
    except (InvalidInput, Conflict) as error:
        return visit.redirect(section, f"!{error}")
    except BrokenlyError:  # its message may not be for a visitor
        return visit.redirect(section, "!The password could not be saved. Connect again.")
    return visit.redirect(section, _connected(made))


def _state(visit: PageRequest, expires: str) -> str:
    """Only this session can make it, so nobody can slip in a WordPress user of their own."""
    message = f"wordpress {visit.number('site')} {expires}"
    return hmac.new((visit.session_token or "").encode(), message.encode(), "sha256").hexdigest()


def _connected(made: wordpress.WordPressConnection) -> str:
    return f"Connected as {made.name or made.user}."


ROUTES = [
    action("wordpress", connect),
    action("wordpress/test", test),
    action("wordpress/disconnect", disconnect),
    get("/sites/{site}/settings/wordpress/authorise", on_site(authorise)),
    # Public, or the way to sign in would carry the password along. It checks the session itself.
    get("/wordpress-approved/{site}", approved, public=True),
]
