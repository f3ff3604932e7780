"""`brokenly feed`."""

from pathlib import Path

import typer

from brokenly.cli import options as o
from brokenly.cli.output import say
from brokenly.cli.session import open_session

app = typer.Typer(help="Shops' product feeds, which tell stock behind a bot wall.", no_args_is_help=True)


@app.command()
def add(file: Path, account: o.AccountName = None) -> None:
    """Add a feed."""
    from brokenly.model.feeds import FeedKind
    from brokenly.rules.feeds.products import products_in
    from brokenly.store.feeds import copies, feeds
    from brokenly.store.tables.columns import now
    from brokenly.store.tables.feeds import Feed

    _, db, owner = open_session(account)
    with file.open("rb") as opened:
        products = list(products_in(opened))
    feed = feeds.add_feed(db, Feed(account_id=owner.id, kind=FeedKind.FILE, name=file.name))
    copy_id = copies.write_copy(db, feed.id, products)
    copies.put_in_use(db, feed.id, copy_id, products=len(products), dated_at=now())
    say(f"Added {len(products):,} products.")
