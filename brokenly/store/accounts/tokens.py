"""API tokens, known only by their digests."""

import sqlalchemy as sa
from sqlmodel import col, select

from brokenly.store.database import Database, owned_row, run
from brokenly.store.tables.access import User
from brokenly.store.tables.columns import now, table_of
from brokenly.store.tables.tokens import ApiToken, TokenMaker

_tokens = table_of(ApiToken)


def add_token(db: Database, token: ApiToken) -> None:
    """Passes over one that is there already."""
    with db.write() as session:
        run(session, db.insert_new(_tokens).values(token.model_dump(exclude={"id"})))


def ends_with(user: User) -> sa.ColumnElement[bool]:
    """The tokens that the user made, and those of unknown maker that they could have made."""
    could_have_made = sa.and_(
        _tokens.c.maker == TokenMaker.UNKNOWN,
        _tokens.c.account_id == user.account_id,
        _tokens.c.created_at >= user.created_at,
    )
    return (_tokens.c.user_id == user.id) | could_have_made


def tokens_ending_with(db: Database, user: User) -> list[ApiToken]:
    with db.read() as session:
        return list(session.exec(select(ApiToken).where(ends_with(user)).order_by(col(ApiToken.id))))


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
        session.delete(owned_row(session, ApiToken, token_id, "token", account_id=account_id))
