"""Copy onto each link the words of its target, so that a search reads one table."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.drop_index("target_search", "target")
    op.drop_index("link_search", "link")
    op.add_column("link", sa.Column("target_words", sa.String(), nullable=False, server_default=""))
    op.execute(
        "UPDATE link SET target_words = lower(product || coalesce('\n' || final_url, '')) "
        "FROM target WHERE target.id = link.target_id AND (product <> '' OR final_url IS NOT NULL)"
    )
    ranked = ("site_id", "kind", "tier", sa.text("views DESC"), sa.text("posts DESC"), "id")
    rest = "status network warnings ignored snoozed_until shop conclusive_since target_id"
    rest += " searchable anchor_texts target_words"
    op.create_index("link_search", "link", [*ranked, *rest.split()], postgresql_where=sa.text("false"))
