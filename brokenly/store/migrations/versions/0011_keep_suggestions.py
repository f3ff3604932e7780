"""Keep suggestions, the heading above each link, and a sold-out product's variant that is in stock."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("placement", sa.Column("heading", sa.String(), nullable=False, server_default=""))
    op.add_column("target", sa.Column("variant_url", sa.String(), nullable=True))
    op.create_table(
        "suggestion",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("target_id", sa.Integer(), nullable=False),
        sa.Column("feed_id", sa.Integer(), nullable=True),
        sa.Column("key_hash", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("found_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("origin", sa.String(32), nullable=False),
        sa.Column("score", sa.Float(), nullable=False),
        sa.Column("same_product", sa.Boolean(), nullable=False),
        *(sa.Column(name, sa.String(), nullable=False) for name in ("url", "destination", "title", "why")),
        sa.PrimaryKeyConstraint("id", name="pk_suggestion"),
        sa.ForeignKeyConstraint(
            ["target_id"], ["target.id"], name="fk_suggestion_target_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["feed_id"], ["feed.id"], name="fk_suggestion_feed_id", ondelete="CASCADE"),
    )
    op.create_index("ix_suggestion_target_id", "suggestion", ["target_id"])
    op.create_index("ix_suggestion_feed_id", "suggestion", ["feed_id"])
