"""Closes a job's books: what it carried over, what it left alone, and what it should not be trusted on."""

from brokenly.model.notices import NoticeCode
from brokenly.pipeline.checking.reservations import look_again
from brokenly.pipeline.run import Run
from brokenly.rules.amazon.urls import is_amazon_host
from brokenly.rules.verdicts.changes import is_mass_failure
from brokenly.rules.verdicts.reasons import CONNECT_API
from brokenly.store.notifications import subscribers
from brokenly.store.scanning import audits, jobs, ledger


async def finish(run: Run) -> None:
    db = run.claim.db
    job = await run.store(jobs.get_job, db, run.claim.account_id, run.claim.job_id)
    if is_mass_failure(job.links_checked, job.links_newly_failing):
        run.notices.add(
            NoticeCode.MASS_FAILURE,
            "Nearly every link failed at once, which may be a fault in the checker's own network. "
            "Alerts are held until the next scan confirms them.",
        )
    elif await run.store(subscribers.has_subscribers, db, run.site.id):
        await look_again(run)
    await run.store(audits.set_warnings, run.claim)

    for host in sorted(run.fetcher.pacer.backed_off):
        advice = f" {CONNECT_API}" if is_amazon_host(host) and not run.amazon else ""
        message = f"{host} kept refusing requests, so the rest are left for the next scan, uncharged."
        run.notices.add(NoticeCode.BACKED_OFF, message + advice)
    waiting, by_plan = await run.store(ledger.carry_over, run.claim)
    if waiting:
        limit = "The plan's checks for this cycle" if by_plan else "The checks allowed for one scan"
        run.notices.add(
            NoticeCode.CARRIED_OVER,
            f"{limit} ran out. Links carried over, to go first next time: {waiting:,}.",
        )
