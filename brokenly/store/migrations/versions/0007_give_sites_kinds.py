"""Give a site a kind and a placement a line, and keep lists that are uploaded."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("site", sa.Column("kind", sa.String(32), nullable=False, server_default="website"))
    op.add_column("site", sa.Column("channel_id", sa.String(), nullable=True))
    op.add_column("placement", sa.Column("line", sa.Integer(), nullable=True))
    op.create_table(
        "upload",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("site_id", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["site_id"], ["site.id"], name=op.f("fk_upload_site_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_upload")),
        sa.UniqueConstraint("site_id", name=op.f("uq_upload_site_id")),
    )
