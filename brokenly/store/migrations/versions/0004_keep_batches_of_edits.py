"""Keep batches of edits, and where each page is edited."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "edit_batch",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("site_id", sa.Integer(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("summary", sa.String(), nullable=False),
        sa.Column("request", sa.JSON(), nullable=False),
        sa.Column("connected", sa.Boolean(), nullable=False),
        sa.Column("notes", sa.JSON(), nullable=False),
        sa.Column("made_by", sa.String(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("applied_by", sa.String(), nullable=True),
        sa.Column("applied_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("undone_by", sa.String(), nullable=True),
        sa.Column("undone_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["site_id"], ["site.id"], name=op.f("fk_edit_batch_site_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_edit_batch")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_edit_batch_site_id"), "edit_batch", ["site_id"], unique=False)
    op.create_table(
        "edit_link",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("url", sa.String(), nullable=False),
        sa.Column("new_url", sa.String(), nullable=True),
        sa.Column("unlink", sa.Boolean(), nullable=False),
        sa.Column("sponsor", sa.Boolean(), nullable=False),
        sa.Column("is_cloak", sa.Boolean(), nullable=False),
        sa.Column("earns", sa.Boolean(), nullable=False),
        sa.Column("note", sa.String(), nullable=True),
        sa.Column("reason", sa.String(), nullable=True),
        sa.Column("refusal", sa.String(), nullable=True),
        sa.Column("insisted", sa.Boolean(), nullable=False),
        sa.Column("result", sa.LargeBinary(), nullable=True),
        sa.Column("pages", sa.JSON(), nullable=False),
        sa.Column("due_after_apply", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("due_after_undo", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.ForeignKeyConstraint(
            ["batch_id"], ["edit_batch.id"], name=op.f("fk_edit_link_batch_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_edit_link")),
    )
    op.create_index(op.f("ix_edit_link_batch_id"), "edit_link", ["batch_id"], unique=False)
    op.create_table(
        "edit_place",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("handle", sa.String(), nullable=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("url", sa.String(), nullable=True),
        sa.Column("edit_url", sa.String(), nullable=True),
        sa.Column("is_cloak", sa.Boolean(), nullable=False),
        sa.Column("state", sa.String(32), nullable=False),
        sa.Column("reason", sa.String(), nullable=True),
        sa.Column("note", sa.String(), nullable=True),
        sa.Column("mentions", sa.JSON(), nullable=False),
        sa.Column("shown_on", sa.JSON(), nullable=False),
        sa.Column("previewed", sa.String(), nullable=False),
        sa.Column("old_text", sa.LargeBinary(), nullable=True),
        sa.Column("new_text", sa.LargeBinary(), nullable=True),
        sa.Column("restored", sa.String(), nullable=False),
        sa.Column("was_default", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["batch_id"], ["edit_batch.id"], name=op.f("fk_edit_place_batch_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_edit_place")),
    )
    op.create_index(op.f("ix_edit_place_batch_id_state"), "edit_place", ["batch_id", "state"], unique=False)
    op.add_column("job", sa.Column("batch_id", sa.Integer(), nullable=True))
    op.add_column("page", sa.Column("edit_url", sa.String(), nullable=True))
