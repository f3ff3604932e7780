"""The API as an application, to be mounted at /v1."""

from starlette.applications import Starlette

from brokenly.settings import Settings
from brokenly.store.database import Database


def create_api(db: Database, settings: Settings) -> Starlette:
    return Starlette()
