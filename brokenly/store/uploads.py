"""Lists that were uploaded or pasted."""

from sqlmodel import select

from brokenly.store.database import Database
from brokenly.store.sites import lock_site
from brokenly.store.tables.sites import Upload


def save_upload(db: Database, site_id: int, data: bytes) -> None:
    with db.write() as session:
        lock_site(session, site_id)
        upload = session.exec(select(Upload).where(Upload.site_id == site_id)).first()
        session.add(upload.sqlmodel_update({"data": data}) if upload else Upload(site_id=site_id, data=data))


def upload_of(db: Database, site_id: int) -> bytes | None:
    with db.read() as session:
        return session.exec(select(Upload.data).where(Upload.site_id == site_id)).first()
