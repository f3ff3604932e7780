"""From a feed's rows to its products."""

import csv
import io
from collections.abc import Iterator
from typing import BinaryIO

from brokenly.model.errors import InvalidInput
from brokenly.model.feeds import FeedProduct
from brokenly.rules.feeds.addresses import network_product
from brokenly.rules.feeds.columns import Columns


def products_in(file: BinaryIO) -> Iterator[FeedProduct]:
    rows = csv.reader(io.TextIOWrapper(file, "utf-8-sig", "replace", newline=""))
    columns = Columns(headings := next(rows, []))
    if columns.missing:
        raise InvalidInput(f"The feed has no column for {columns.missing}.", "file")
    for cells in (columns.cells(row) for row in rows if len(row) == len(headings)):
        yield FeedProduct(
            title=cells.title,
            url=cells.url,
            tracking_url=cells.link,
            product_id=network_product(cells.link),
            in_stock={"1": True, "0": False}.get(cells.stock),
            brand=cells.brand,
            gtin=cells.gtin,
            mpn=cells.mpn,
            sku=cells.sku,
            category=cells.category,
            price=f"{cells.price} {cells.currency}".strip(),
        )
