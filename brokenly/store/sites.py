"""Sites. Whatever a user can reach is looked up within their account."""

from typing import Any

from sqlmodel import Session, col, delete, func, select

from brokenly.model.errors import Conflict, NotFound
from brokenly.model.site_kinds import Feature
from brokenly.rules.urls.display import readable_host
from brokenly.store.database import Database, owned_row, run
from brokenly.store.tables.credentials import SealedSecret, SiteSecret
from brokenly.store.tables.mail import Recipient
from brokenly.store.tables.sites import SITE, SITES, Site


def add_site(db: Database, site: Site) -> tuple[Site, bool]:
    """The account's site with that domain, and whether it is new."""
    with db.write() as session:
        row = site.model_dump(exclude={"id"})
        added = session.scalar(db.insert_new(SITES).values(row).returning(SITE.id))
    return site_at(db, site.account_id, site.domain), added is not None


def site_at(db: Database, account_id: int, domain: str) -> Site:
    with db.read() as session:
        site = session.exec(select(Site).where(Site.account_id == account_id, Site.domain == domain)).first()
    if not site:
        raise NotFound(f"{readable_host(domain)} is not one of this account's sites.")
    return site


def get_site(db: Database, account_id: int, site_id: int) -> Site:
    with db.read() as session:
        return owned_row(session, Site, site_id, "site", account_id=account_id)


def shared_site(db: Database, token: str) -> Site:
    """By its share link, or by the one in a recipient's mail."""
    with db.read() as session:
        mailed_to = select(Recipient.site_id).where(Recipient.view_token == token)
        site = session.exec(select(Site).where((SITE.share_token == token) | SITE.id.in_(mailed_to))).first()
    if not site:
        raise NotFound("This share link does not exist, or has been revoked.")
    return site


def list_sites(
    db: Database, account_id: int, offset: int = 0, limit: int | None = None, scheduled: bool = False
) -> tuple[list[Site], int]:
    """A page of the account's sites, or of those with a schedule, and how many there are."""
    where = [SITE.account_id == account_id]
    if scheduled:
        where.append(SITE.interval.is_not(None))
    with db.read() as session:
        page = select(Site).where(*where).order_by(SITE.domain).offset(offset).limit(limit)
        return list(session.exec(page)), session.exec(select(func.count(SITE.id)).where(*where)).one()


def change_site(db: Database, site_id: int, **values: Any) -> Site:
    with db.write() as session:
        return lock_site(session, site_id).sqlmodel_update(values)


def lock_site(session: Session, site_id: int) -> Site:
    site = session.get(Site, site_id, with_for_update={"key_share": True})
    if not site:
        raise NotFound("The site has been deleted.")
    return site


def require(site: Site, feature: Feature) -> None:
    if not site.kind.has(feature):
        raise Conflict(f"{feature.value} cannot be used on a {site.kind.words.site}.")


def refuse_server_files(site: Site) -> None:
    """For whatever the web or the API asks that would have a site read or written."""
    if site.path:
        raise Conflict(
            f"This {site.kind.words.site} is on the server's disk, so only the command line "
            "can scan, schedule or edit it."
        )


def delete_site(db: Database, site_id: int) -> None:
    its_secrets = col(SealedSecret.name).in_([kind.of(site_id) for kind in SiteSecret])
    with db.write() as session:
        run(session, SITES.delete().where(SITE.id == site_id))
        run(session, delete(SealedSecret).where(its_secrets))
