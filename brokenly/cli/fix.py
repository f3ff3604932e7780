"""`brokenly fix`: edits to a site's links, with a preview and an undo."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from brokenly.cli import options as o
from brokenly.cli.inputs import read_file
from brokenly.model.fixing import Wish

app = typer.Typer(
    help="Change links on a site. Each edit prints a preview, and changes nothing until --apply.\n\n"
    "Exits with 0 if all is done, 1 if some were left, and 2 if it could not start.",
    no_args_is_help=True,
)

Apply = Annotated[bool, Option("--apply", help="Make the changes.")]
Insist = Annotated[bool, Option("--insist", help="Write a replacement even if it has a problem.")]


@app.command()
def replace(
    name: o.SiteName,
    old: Annotated[str, Argument(metavar="OLD", help="The link, as the scan lists it.")],
    new: Annotated[str, Argument(metavar="NEW", help="An affiliate link, or a plain address at the shop.")],
    apply: Apply = False,
    insist: Insist = False,
    output: o.TextOrJson = o.PlainFormat.TEXT,
    account: o.AccountName = None,
) -> None:
    """Replace a link, everywhere that it stands."""
    from brokenly.cli.fixer import Fixer
    from brokenly.service.actions import fixing

    Fixer(name, account, output).edit(fixing.replacing([Wish(old, new)]), apply, insist)


@app.command()
def unlink(
    name: o.SiteName,
    url: Annotated[str, Argument(metavar="URL", help="As the scan lists it.")],
    apply: Apply = False,
    output: o.TextOrJson = o.PlainFormat.TEXT,
    account: o.AccountName = None,
) -> None:
    """Remove a link, and keep its text or picture."""
    from brokenly.cli.fixer import Fixer
    from brokenly.service.actions import fixing

    Fixer(name, account, output).edit(fixing.replacing([Wish(url)]), apply)


@app.command("import")
def import_file(
    name: o.SiteName,
    file: Annotated[Path, Argument(metavar="FILE", help="A CSV with the columns url and replace_with.")],
    apply: Apply = False,
    insist: Insist = False,
    output: o.TextOrJson = o.PlainFormat.TEXT,
    account: o.AccountName = None,
) -> None:
    """Replace many links, from a spreadsheet such as the problems export."""
    from brokenly.cli.fixer import Fixer
    from brokenly.rules.edits.import_file import MAX_IMPORT_BYTES
    from brokenly.service.actions import fixing

    data = read_file(file, MAX_IMPORT_BYTES)
    Fixer(name, account, output).edit(fixing.importing(data), apply, insist)


@app.command()
def retag(
    name: o.SiteName,
    old: Annotated[str, Argument(metavar="OLD", help="The publisher ID or Amazon tag to replace.")],
    new: Annotated[str, Argument(metavar="NEW")],
    apply: Apply = False,
    insist: Insist = False,
    output: o.TextOrJson = o.PlainFormat.TEXT,
    account: o.AccountName = None,
) -> None:
    """Change a publisher ID everywhere, and list the short links that must be made anew."""
    from brokenly.cli.fixer import Fixer
    from brokenly.service.actions import fixing

    Fixer(name, account, output).edit(fixing.retagging(old, new), apply, insist)


@app.command()
def move(
    name: o.SiteName,
    shop: Annotated[str, Option("--shop", metavar="HOST", help="The shop whose links are to move.")],
    like: Annotated[str, Option("--like", metavar="LINK", help="One link to it, from the new network.")],
    apply: Apply = False,
    insist: Insist = False,
    output: o.TextOrJson = o.PlainFormat.TEXT,
    account: o.AccountName = None,
) -> None:
    """Rebuild a shop's links for another network."""
    from brokenly.cli.fixer import Fixer
    from brokenly.service.actions import fixing

    fixer = Fixer(name, account, output)
    fixer.edit(fixing.moving(fixer.site, shop, like), apply, insist)


@app.command()
def tidy(
    name: o.SiteName,
    apply: Apply = False,
    insist: Insist = False,
    output: o.TextOrJson = o.PlainFormat.TEXT,
    account: o.AccountName = None,
) -> None:
    """Mend what needs no decision: mistyped addresses, missing tags and missing rel=sponsored."""
    from brokenly.cli.fixer import Fixer
    from brokenly.service.actions import fixing

    Fixer(name, account, output).edit(fixing.tidying(), apply, insist)


@app.command("apply")
def apply_batch(
    name: o.SiteName,
    batch_id: Annotated[int, Argument(metavar="ID")],
    insist: Insist = False,
    output: o.TextOrJson = o.PlainFormat.TEXT,
    account: o.AccountName = None,
) -> None:
    """Apply an earlier preview, or try again what a batch did not finish."""
    from brokenly.cli.fixer import Fixer

    Fixer(name, account, output).apply(batch_id, insist)


@app.command("list")
def list_batches(
    name: o.SiteName,
    batch_id: Annotated[int | None, Argument(metavar="[ID]", help="Show this batch in full.")] = None,
    output: o.TextOrJson = o.PlainFormat.TEXT,
    account: o.AccountName = None,
) -> None:
    """Say who changed what, and when."""
    from brokenly.cli.fixer import Fixer

    Fixer(name, account, output).show(batch_id)


@app.command()
def undo(
    name: o.SiteName,
    batch_id: Annotated[int | None, Argument(metavar="[ID]", help="[default: the last batch]")] = None,
    output: o.TextOrJson = o.PlainFormat.TEXT,
    account: o.AccountName = None,
) -> None:
    """Take a batch back, at once. Later edits by others are kept."""
    from brokenly.cli.fixer import Fixer

    Fixer(name, account, output).undo(batch_id)
