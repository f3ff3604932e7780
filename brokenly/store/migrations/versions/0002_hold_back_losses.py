"""Remember what each page was like, and hold back a crawl's losses until it is believed."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("site", sa.Column("unlisted_since", sa.DateTime(timezone=True), nullable=True))
    op.add_column("page", sa.Column("added_job_id", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("page", sa.Column("outline", sa.LargeBinary(), nullable=True))
    op.add_column("page", sa.Column("doubted_since", sa.DateTime(timezone=True), nullable=True))
    op.add_column("page", sa.Column("doubted_reads", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("job", sa.Column("confirm_gone", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("job", sa.Column("believed", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("job", sa.Column("unread_tasks", sa.Integer(), nullable=False, server_default="0"))
    op.execute(
        """
        UPDATE job SET unread_tasks = (
            SELECT count(*) FROM task
            WHERE task.job_id = job.id
              AND task.error_code NOT IN ('soft_404', 'robots_disallowed', 'left_site')
              AND coalesce(task.status_code, 0) NOT IN (404, 410)
        )
        """
    )
    op.create_table(
        "held_page",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("page_id", sa.Integer(), nullable=False),
        sa.Column("url", sa.String(), nullable=False),
        sa.Column("fate", sa.String(32), nullable=False),
        sa.Column("cause", sa.String(), nullable=False),
        sa.Column("outline", sa.LargeBinary(), nullable=True),
        sa.Column("content", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["job_id"], ["job.id"], name=op.f("fk_held_page_job_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["page_id"], ["page.id"], name=op.f("fk_held_page_page_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_held_page")),
    )
    op.create_index(op.f("ix_held_page_job_id"), "held_page", ["job_id"])
    op.create_index(op.f("ix_held_page_page_id"), "held_page", ["page_id"])
