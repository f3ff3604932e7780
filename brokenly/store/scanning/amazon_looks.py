"""What Amazon's pages have just shown for an account's other sites."""

from datetime import datetime

import sqlalchemy as sa

from brokenly.model.links import AmazonProduct
from brokenly.model.trace import Hop, Landing, ProductIdentity, SettledTrace
from brokenly.model.verdict import AuditWarning
from brokenly.rules.amazon.urls import amazon_product
from brokenly.store.database import run
from brokenly.store.scanning.claims import Claim
from brokenly.store.tables.sites import SITE
from brokenly.store.tables.targets import CHECK, TARGET


def looks_since(claim: Claim, since: datetime) -> dict[AmazonProduct, tuple[datetime, SettledTrace]]:
    """Conclusive ones only, and only where the page itself was fetched and showed that product."""
    others = sa.select(SITE.id).where(SITE.account_id == claim.account_id, SITE.id != claim.site_id)
    checked = sa.select(CHECK.target_id).where(CHECK.site_id.in_(others), CHECK.at > since)
    query = sa.select(
        *(TARGET.final_url, TARGET.checked_at, TARGET.reason, TARGET.http_status, TARGET.hops),
        *(TARGET.product, TARGET.gtin, TARGET.brand, TARGET.sku, TARGET.mpn),
    ).where(
        *(
            TARGET.id.in_(checked),
            TARGET.status == TARGET.conclusive_status,
            TARGET.final_url.contains("amazon."),
        ),
        ~TARGET.trace_warnings.contains(AuditWarning.DIFFERENT_PRODUCT.value),
    )
    looks = {}
    with claim.db.read() as session:
        for row in run(session, query.order_by(TARGET.checked_at)):
            if (product := amazon_product(row.final_url)) and row.hops and row.hops[-1]["requested"]:
                identity = ProductIdentity(gtin=row.gtin, brand=row.brand, sku=row.sku, mpn=row.mpn)
                hops = (Hop(product.url, status=row.http_status, requested=False),)
                landing = Landing(product=row.product, identity=identity)
                looks[product] = (
                    row.checked_at,
                    SettledTrace(hops, None, landing, settled=row.reason, borrowed=True),
                )
    return looks
