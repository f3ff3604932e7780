"""API tokens, known only by their digests."""

from sqlmodel import col, select

from brokenly.model.errors import NotFound
from brokenly.store.database import Database, row_by_id, run
from brokenly.store.tables.columns import now, table_of
from brokenly.store.tables.tokens import ApiToken

_tokens = table_of(ApiToken)


def add_token(db: Database, account_id: int, name: str, digest: str) -> None:
    with db.write() as session:
        session.add(ApiToken(account_id=account_id, name=name, digest=digest))


def find_token(db: Database, digest: str) -> ApiToken | None:
    with db.read() as session:
        return session.exec(select(ApiToken).where(ApiToken.digest == digest)).first()


def list_tokens(db: Database, account_id: int) -> list[ApiToken]:
    """Oldest first."""
    query = select(ApiToken).where(ApiToken.account_id == account_id).order_by(col(ApiToken.id))
    with db.read() as session:
        return list(session.exec(query))


def note_use(db: Database, token_id: int) -> None:
    with db.write() as session:
        run(session, _tokens.update().where(_tokens.c.id == token_id).values(last_used_at=now()))


def delete_token(db: Database, account_id: int, token_id: int) -> None:
    with db.write() as session:
        token = row_by_id(session, ApiToken, token_id)
        if not token or token.account_id != account_id:
            raise NotFound(f"There is no token {token_id}.")
        session.delete(token)
