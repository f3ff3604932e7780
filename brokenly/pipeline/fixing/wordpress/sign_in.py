"""Tests an application password, and names the cause if it fails."""

from dataclasses import replace
from typing import Any

from brokenly.model.errors import Conflict
from brokenly.model.fixing import Login
from brokenly.net.http.fetch import Fetcher
from brokenly.net.services.wordpress import Index, Rest, RestError

PASSWORDS_OFF = (
    "Application passwords are turned off on this WordPress. They need HTTPS, "
    "and some security plug-ins, such as Wordfence, have a setting that disables them."
)
_REFUSED = (
    "WordPress did not accept the user name and application password. Make one under Users, Profile, "
    "Application Passwords: the password that you sign in with does not work. If both are right, the server "
    "may be dropping the Authorization header; on Apache, add “CGIPassAuth On” to .htaccess."
)
_LIMITS = {
    "edit_others_posts": "This user can edit only their own posts.",
    "edit_theme_options": "This user cannot edit menus, widgets or template parts.",
}
_FILTERED = "This user lacks unfiltered_html, so a post that WordPress would alter on saving is left."


async def sign_in(fetcher: Fetcher, login: Login) -> tuple[Login, Index]:
    """The login with what WordPress says of its user. Raises Conflict."""
    rest = Rest(fetcher, login.root, login)
    try:
        me = await rest.get("/wp/v2/users/me", context="edit")
        index = await rest.index()
    except RestError as error:
        raise Conflict(await _cause(fetcher, login, error)) from None
    able: dict[str, Any] = (me.get("capabilities") or {}) if isinstance(me, dict) else {}
    if not able.get("edit_posts"):
        raise Conflict(f"{login.user} may not edit posts. Connect as an author, editor or administrator.")
    limits = [limit for capability, limit in _LIMITS.items() if not able.get(capability)]
    limits += [] if await is_unfiltered(rest) else [_FILTERED]
    return replace(login, name=str(me.get("name") or login.user), limits=tuple(limits)), index


async def is_unfiltered(rest: Rest) -> bool:
    """The user's capabilities claim it even where the site forbids it, so a post is asked instead."""
    for route in ("/wp/v2/posts", "/wp/v2/pages"):
        try:
            posts = await rest.get(route, context="edit", per_page=1, _fields="id,_links")
        except RestError:
            continue
        if posts:
            return may_skip_filter(posts[0])
    return False


def may_skip_filter(post: dict[str, Any]) -> bool:
    return any(name.endswith("action-unfiltered-html") for name in post.get("_links", ()))


async def _cause(fetcher: Fetcher, login: Login, error: RestError) -> str:
    if error.status == 401 and error.code:
        try:
            return _REFUSED if (await Rest(fetcher, login.root).index()).authorise_at else PASSWORDS_OFF
        except RestError:
            return _REFUSED
    if error.status is None and login.root.startswith("https:"):
        return f"{error} The password is sent only over HTTPS, to {login.root}"
    if error.status in (200, 404) and not error.code:
        return f"No WordPress REST API was found at {login.root}: {error}"
    return str(error)
