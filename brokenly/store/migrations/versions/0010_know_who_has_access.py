"""Note who made each token and how Amazon took each credential, and keep one-time links."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_TIME = sa.DateTime(timezone=True)


def _belongs(table: str, column: str, parent: str) -> sa.ForeignKeyConstraint:
    name = op.f(f"fk_{table}_{column}")
    return sa.ForeignKeyConstraint([column], [f"{parent}.id"], name=name, ondelete="CASCADE")


def upgrade() -> None:
    with op.batch_alter_table("api_token", table_kwargs={"sqlite_autoincrement": True}) as batch:
        batch.add_column(sa.Column("maker", sa.String(32), nullable=False, server_default="unknown"))
        batch.add_column(sa.Column("user_id", sa.Integer(), nullable=True))
        batch.create_foreign_key("fk_api_token_user_id", "app_user", ["user_id"], ["id"], ondelete="CASCADE")
    op.create_table(
        "access_link",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("purpose", sa.String(32), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=True),
        sa.Column("email", sa.String(), nullable=False),
        sa.Column("expires_at", _TIME, nullable=False),
        _belongs("access_link", "account_id", "account"),
        _belongs("access_link", "user_id", "app_user"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_access_link")),
        sa.UniqueConstraint("digest", name=op.f("uq_access_link_digest")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "amazon_outcome",
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("trouble", sa.String(), nullable=True),
        sa.Column("store", sa.String(), nullable=False),
        sa.Column("at", _TIME, nullable=False),
        _belongs("amazon_outcome", "account_id", "account"),
        sa.PrimaryKeyConstraint("account_id", "fingerprint", name=op.f("pk_amazon_outcome")),
    )
