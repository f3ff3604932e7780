"""Takes a batch of edits through its steps in this process, and prints what came of it."""

import getpass
import shlex
import sys
from contextlib import suppress
from itertools import chain
from typing import NoReturn

import typer

from brokenly.cli.foreground import exit_if_stopped, run_here
from brokenly.cli.options import PlainFormat
from brokenly.cli.output import write_json, write_lines
from brokenly.cli.session import open_site
from brokenly.model.errors import ScanFailed
from brokenly.model.fixing import BatchState, EditState, FixRequest
from brokenly.report.batch import batch_lines, batch_record, summary_lines, summary_record
from brokenly.service.actions import fixing
from brokenly.store.queries.batches import BatchOutline, BatchView
from brokenly.store.scanning import jobs


class Fixer:
    def __init__(self, name: str, account: str | None, output: PlainFormat) -> None:
        self._session, self.site = open_site(name, account)
        self._db, self._output, self._by = self._session.db, output, _operator()

    def edit(self, request: FixRequest, apply: bool, insist: bool = False) -> NoReturn:
        for finished in self._finish_interrupted() if apply else ():
            if finished.request == request and finished.state is BatchState.APPLIED:
                self._end(finished)
        batch = self._run(fixing.preview(self._db, self.site, request, self._by, here=True))
        if not apply:
            self._end(batch)
        if not batch.connected:
            self._print(batch.id)
            self.apply(batch.id, insist)  # which says why it cannot
        if EditState.PLANNED in batch.counts or (insist and batch.can_apply):
            self.apply(batch.id, insist)
        self._end(batch)

    def apply(self, batch_id: int, insist: bool) -> NoReturn:
        insisted = {link.id for link in fixing.batch(self._db, self.site, batch_id).links} if insist else ()
        fixing.apply(self._db, self.site, batch_id, self._by, insisted, here=True)
        self._end(self._run(batch_id))

    def undo(self, batch_id: int | None) -> NoReturn:
        self._end(self._run(fixing.undo(self._db, self.site, batch_id, self._by, here=True)))

    def show(self, batch_id: int | None) -> None:
        if batch_id is not None:
            self._print(batch_id)
            return
        batches, _ = fixing.batches(self._db, self.site)
        if self._output is PlainFormat.JSON:
            write_json([summary_record(batch) for batch in batches])
        else:
            lines = [line for batch in batches for line in summary_lines(batch)]
            write_lines(lines or [f"Brokenly has not edited {self.site.name}."])

    def _finish_interrupted(self) -> list[BatchOutline]:
        """What a killed process left comes first, so that edits are made in the order they were asked for."""
        finished = []
        for batch in reversed(fixing.batches(self._db, self.site)[0]):
            if fixing.is_interrupted(self._db, self.site, batch):
                print(f"brokenly: Finishing batch {batch.id}, which was interrupted.", file=sys.stderr)
                step = fixing.apply if batch.state is BatchState.APPLYING else fixing.undo
                step(self._db, self.site, batch.id, self._by, here=True)
                finished.append(self._run(batch.id))
        return finished

    def _run(self, batch_id: int) -> BatchOutline:
        before = fixing.outline(self._db, self.site, batch_id)
        job = jobs.get_job(self._db, self.site.account_id, before.job_id)
        try:
            exit_if_stopped(run_here(self._session, self.site, job))
        except ScanFailed:
            if fixing.outline(self._db, self.site, batch_id).counts == before.counts:
                raise  # it could not start
        return fixing.outline(self._db, self.site, batch_id)

    def _end(self, batch: BatchOutline) -> NoReturn:
        self._print(batch.id)
        raise typer.Exit(int(not batch.is_whole))

    def _print(self, batch_id: int) -> None:
        batch = fixing.batch(self._db, self.site, batch_id)
        if self._output is PlainFormat.JSON:
            write_json(batch_record(batch))
        else:
            write_lines(chain(batch_lines(batch, self.site.kind.words), self._advice(batch)))

    def _advice(self, batch: BatchView) -> list[str]:
        advice, which = [], f"{shlex.quote(self.site.domain)} {batch.id}"
        if batch.state is BatchState.PREVIEWED:
            advice.append("Nothing has been changed.")
            if EditState.PLANNED in batch.counts:
                advice.append(f"To make these edits, add --apply, or run: brokenly fix apply {which}")
            if batch.connected and any(link.can_insist for link in batch.links):
                advice.append(f"To write even those that have a problem: brokenly fix apply {which} --insist")
        if EditState.CACHED in batch.counts:
            advice.append(f"Once the cache is clear, confirm it with: brokenly fix apply {which}")
        if batch.state is BatchState.APPLIED and batch.can_undo:
            advice.append(f"To take it back: brokenly fix undo {which}")
        return advice


def _operator() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return f"{getpass.getuser()} (command line)"
    return "the command line"
