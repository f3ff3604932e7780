"""Let a job's holder say how long it may be silent and when it should end, and count takeovers."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.execute("ALTER TABLE job RENAME COLUMN heartbeat_at TO held_until")
    op.add_column("job", sa.Column("takeovers", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("job", sa.Column("checks_end_at", sa.DateTime(timezone=True), nullable=True))
