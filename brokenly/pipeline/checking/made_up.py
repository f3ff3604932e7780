"""Asks a shop for an address that cannot exist, to learn how it says no."""

import secrets

from brokenly.model.trace import Trace
from brokenly.net.http.follow import follow
from brokenly.net.http.readings import LANDING
from brokenly.pipeline.checking.context import CheckContext
from brokenly.rules.urls.urls import bare_host
from brokenly.rules.verdicts.made_up import made_up_beside, may_ask_for, needs_evidence


async def made_up_answer(context: CheckContext, trace: Trace) -> Trace | None:
    """None if the page speaks for itself. A shop is asked once in a job, however many pages need it."""
    page, classifier = trace.last.url, context.classifier
    if not needs_evidence(trace, classifier):
        return None
    url = made_up_beside(page, secrets.randbelow(10**8))
    if not may_ask_for(url, url, classifier):
        return None

    async def ask() -> Trace:
        def halts(to: str) -> bool:
            return not may_ask_for(to, url, classifier)

        return (await follow(context.fetcher, url, LANDING, stop_before=halts, attempts=1)).trace

    return await context.made_up_answers.get(bare_host(page), ask)
