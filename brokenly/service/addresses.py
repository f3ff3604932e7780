"""Where a site's pages are, for the web that serves them and for whatever links to them."""


def site_path(site_id: int) -> str:
    return f"/sites/{site_id}"


def share_path(token: str) -> str:
    return f"/share/{token}"


def access_path(purpose: str, secret: str) -> str:
    return f"/{purpose}/{secret}"


def unsubscribe_path(token: str) -> str:
    return f"/unsubscribe/{token}"
