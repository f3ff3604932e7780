"""`brokenly plan`."""

from typing import Annotated

from typer import Argument, Option, Typer

from brokenly.cli import options as o
from brokenly.cli.output import say, write_bytes
from brokenly.cli.session import Session, open_session
from brokenly.model.errors import InvalidInput
from brokenly.model.plans import PRESETS, Plan
from brokenly.model.schedule import Period

app = Typer(help="How many links an account may check.", no_args_is_help=True)


@app.command("set")
def set_plan(
    preset: Annotated[str | None, Argument(help=f"One of: {', '.join(PRESETS)}.")] = None,
    checks: Annotated[int | None, Option(min=0, max=1_000_000_000, metavar="N", help="Link checks.")] = None,
    per: Annotated[Period | None, Option(case_sensitive=False, help="The length of a cycle.")] = None,
    time_zone: Annotated[str | None, Option(metavar="ZONE", help="Checks reset at midnight there.")] = None,
    account: o.AccountName = None,
) -> None:
    """Choose a preset, or give --checks and --per."""
    from brokenly.rules.calendar import check_zone
    from brokenly.store.accounts import accounts

    zone = time_zone and check_zone(time_zone)
    plan = None if zone and (preset, checks, per) == (None, None, None) else _chosen(preset, checks, per)
    session = open_session(account)
    if plan:
        accounts.set_plan(session.db, session.account.id, plan)
    if zone:
        accounts.set_plan_zone(session.db, session.account.id, zone)
    _show(session, o.Format.TEXT)


@app.command()
def show(output: o.OutputFormat = o.Format.TEXT, account: o.AccountName = None) -> None:
    """Show the plan, and what is left of this cycle."""
    _show(open_session(account), output)


def _chosen(preset: str | None, checks: int | None, per: Period | None) -> Plan:
    if preset and checks is None and per is None:
        if plan := PRESETS.get(preset.strip().lower()):
            return plan
        raise InvalidInput(f"There is no plan named {preset!r}. The presets are: {', '.join(PRESETS)}.")
    if preset or checks is None or per is None:
        raise InvalidInput("Give either a preset's name, or both --checks N and --per day|week|month.")
    return Plan(checks, per)


def _show(session: Session, output: o.Format) -> None:
    from brokenly.report.tabular import records_as
    from brokenly.store.scanning.ledger import usage

    spent = usage(session.db, session.account.id)
    if output is not o.Format.TEXT:
        record = {
            "plan": spent.plan.name,
            "period": spent.plan.period,
            "limit": spent.plan.checks,
            "used": spent.used,
            "remaining": spent.remaining,
            "carried_over": spent.carried_over,
            "resets_at": spent.resets_at,
            "pages_crawled": spent.pages_crawled,
        }
        write_bytes(records_as(output, record))
        return
    say(f"Plan          {spent.plan}")
    say(f"Used          {spent.used:,} this {spent.plan.period}")
    if spent.remaining is not None:
        say(f"Remaining     {spent.remaining:,}")
        say(f"Carried over  {spent.carried_over:,}")
    say(f"Resets        {spent.resets_at:%Y-%m-%d %H:%M} UTC")
