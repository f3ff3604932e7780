"""Where an application password may be sent."""

from brokenly.model.errors import Conflict
from brokenly.rules.secret_headers import may_carry_secrets
from brokenly.rules.urls import urls


def trusted_root(root: str, site_url: str, typed_by_operator: bool) -> str:
    """The REST address to use for the one that a site names: its own, and over HTTPS unless it is local."""
    is_elsewhere = urls.endpoint_of(root) != urls.endpoint_of(site_url)
    if not urls.requestable(root) or is_elsewhere or "@" in urls.origin_of(root):
        raise Conflict(
            f"The site says that its WordPress is at {root[:200]}. The password is only ever sent to the "
            "site's own address, so add the site under that one."
        )
    return root if may_carry_secrets(root, typed_by_operator) else root.replace("http:", "https:", 1)


def profile_page(site_url: str) -> str:
    """Where a user makes an application password. A site may have been added by its sitemap."""
    path = urls.path_of(site_url)
    folder, _, last = path.rpartition("/")
    home = urls.origin_of(site_url) + (folder if "." in last else path.rstrip("/"))
    return f"{home}/wp-admin/profile.php#application-passwords-section"
