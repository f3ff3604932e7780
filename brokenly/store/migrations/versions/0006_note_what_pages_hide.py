"""Note what hides a page's links, its readers' tagged links, and the ID that a slip was meant to be."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("page", sa.Column("hidden_by", sa.String(), nullable=False, server_default=""))
    op.add_column("page", sa.Column("readers_links", sa.String(), nullable=False, server_default=""))
    op.add_column("link", sa.Column("meant_id", sa.String(), nullable=True))
