"""Where an application password may be sent."""

from ipaddress import ip_address

from brokenly.model.errors import Conflict
from brokenly.rules.urls import urls

_LOCAL_ENDINGS = (".localhost", ".local", ".test", ".internal", ".lan", ".home.arpa")


def trusted_root(root: str, site_url: str, typed_by_operator: bool) -> str:
    """The REST address to use for the one that a site names: its own, and over HTTPS unless it is local."""
    if not urls.requestable(root) or _endpoint(root) != _endpoint(site_url) or "@" in urls.origin_of(root):
        raise Conflict(
            f"The site says that its WordPress is at {root[:200]}. The password is only ever sent to the "
            "site's own address, so add the site under that one."
        )
    if root.startswith("http:") and not (typed_by_operator and _is_local(urls.host_of(root))):
        return root.replace("http:", "https:", 1)
    return root


def _endpoint(url: str) -> tuple[str, int | None]:
    return urls.bare_host(url), urls.port_of(urls.requestable(url) or "")


def _is_local(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_private
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_ENDINGS)
