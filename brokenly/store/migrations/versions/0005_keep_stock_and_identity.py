"""Keep each target's stock, and what another shop would know its product by."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("target", sa.Column("stock", sa.String(32), nullable=False, server_default="unknown"))
    op.add_column(
        "target", sa.Column("stock_unstated", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    for name in ("gtin", "brand", "sku", "mpn"):
        op.add_column("target", sa.Column(name, sa.String(), nullable=False, server_default=""))
    op.execute("UPDATE target SET stock = 'in_stock' WHERE reason IN ('in_stock', 'api_in_stock')")
    op.execute(
        "UPDATE target SET stock = 'out_of_stock'"
        " WHERE reason IN ('out_of_stock', 'api_out_of_stock', 'discontinued')"
    )
    op.execute(
        "UPDATE target SET stock_unstated = TRUE"
        " WHERE reason IN ('choose_variant', 'cannot_ship', 'no_featured_offer')"
    )
