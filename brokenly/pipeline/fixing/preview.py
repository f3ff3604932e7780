"""Works out what a batch would do, and stores that. It writes nothing to the site."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import chain

from brokenly.model.errors import Conflict
from brokenly.model.findings import CheckResult
from brokenly.model.fixing import EditState, FixKind, FixRequest
from brokenly.model.links import Place
from brokenly.model.site_kinds import Feature
from brokenly.pipeline.checking.context import CheckContext
from brokenly.pipeline.fixing.changes import Changes, digest
from brokenly.pipeline.fixing.descriptions import hand_over
from brokenly.pipeline.fixing.editor import Editable, Editor, NotEditable
from brokenly.pipeline.fixing.finding import Found, Holding, find
from brokenly.pipeline.fixing.public_pages import a_few_at_once
from brokenly.pipeline.fixing.replacements import RESULT, check_replacements
from brokenly.pipeline.fixing.unreached import unreached_places
from brokenly.pipeline.run import Run
from brokenly.rules.affiliate.classifier import Classifier
from brokenly.rules.affiliate.target import target_key
from brokenly.rules.edits.relink import hides_no_tag
from brokenly.rules.edits.spelling import link_key
from brokenly.rules.fixing.planning import LinkPlan
from brokenly.store.fixing import progress, site_links
from brokenly.store.fixing.site_links import Standing
from brokenly.store.queries.batches import REQUEST
from brokenly.store.tables.columns import url_hash
from brokenly.store.tables.edits import Batch, BatchLink, BatchPlace

Standings = Mapping[str, Sequence[Standing]]
_PAGES_TO_CONFIRM_BY = 3
_NOWHERE = "It was not found on the site. Give it exactly as a scan lists it."
_UNSCANNED = "The site has not been scanned, so links that its theme or plug-ins keep are not listed."
_NOT_CONNECTED = "The site is not connected to WordPress, so these edits are yours to make."


async def preview(run: Run, context: CheckContext, editor: Editor | None, batch: Batch) -> None:
    request = REQUEST.validate_python(batch.request)
    found = await find(run, editor, request)
    is_unscanned = not (run.site.last_scan_at or found.known)
    if is_unscanned and (request.kind is FixKind.TIDY or not editor):
        raise Conflict(f"Scan {run.site.name} first, so that its links are known.")
    urls = [plan.url for plan in found.plans]
    standings = await run.store(site_links.standings, run.claim.db, run.site.id, urls)
    links = [_link(batch, plan, standings[plan.url]) for plan in found.plans]
    changes = Changes((link for link in links if not link.reason), run.site.url)

    places = await _reached_places(editor, batch, found, changes, standings) if editor else []
    places += await unreached_places(run, editor, batch, found, links, standings)
    standing = {(mention["url"], place.is_cloak) for place in places for mention in place.mentions}
    placed = []
    for plan, link in zip(found.plans, links, strict=True):
        if (link.url, link.is_cloak) in standing:
            placed.append((plan, link))
        elif request.wishes:
            link.reason = link.reason or _NOWHERE
    links = [link for link in links if link.reason or (link.url, link.is_cloak) in standing]

    to_check = [plan.new_url for plan, _ in placed if plan.needs_check and plan.new_url]
    results = await check_replacements(run, context, to_check)
    for plan, link in placed:
        if plan.needs_check and plan.new_url:
            _take_verdict(plan, link, results[plan.new_url], run.classifier)
    _leave_refused(places, links)

    batch.connected = editor is not None and run.site.kind.has(Feature.SAVING)
    will_save = any(place.handle and not place.is_cloak for place in places)
    cautions = [_NOT_CONNECTED] if not editor else editor.cautions if will_save else ()
    batch.notes = [*_other_spellings(request, found), *(cautions if places else ())]
    batch.notes += [_UNSCANNED] if is_unscanned else []
    if not batch.connected:
        sound = Changes((link for link in links if not link.held_back), run.site.url)
        hand_over(places, map(Holding.with_text, found.holders), sound)
    await run.store(progress.save_preview, run.claim, batch, links, places)


def _link(batch: Batch, plan: LinkPlan, standings: Sequence[Standing]) -> BatchLink:
    old = url_hash(target_key(plan.url))
    new = url_hash(target_key(plan.new_url)) if plan.new_url else None
    leads_elsewhere = plan.is_cloak or plan.unlink or new not in (None, old)
    return BatchLink(
        batch_id=batch.id,
        url=plan.url,
        new_url=plan.new_url,
        unlink=plan.unlink,
        sponsor=plan.sponsor,
        is_cloak=plan.is_cloak,
        earns=plan.earns,
        note=plan.note,
        reason=plan.reason,
        pages=[] if plan.is_cloak else list(dict.fromkeys(standing.page for standing in standings)),
        due_after_apply=old if plan.is_cloak else new if leads_elsewhere or plan.needs_check else None,
        due_after_undo=old if leads_elsewhere else None,
    )


async def _reached_places(
    editor: Editor, batch: Batch, found: Found, changes: Changes, standings: Standings
) -> list[BatchPlace]:
    includers: dict[str, list[str]] = defaultdict(list)
    for page in found.pages.values():
        for handle in page.includes:
            includers[handle].append(page.url or "")

    async def place_of(document: Editable) -> BatchPlace | None:
        try:
            document = document if document.cloak_id else await editor.read(document.handle)
            obstacle = document.obstacle
        except NotEditable as error:
            obstacle = str(error)
        edited = changes.made_to(document)
        if edited.text == document.text:
            if not (reason := next((mention.left for mention in edited.mentions if mention.left), None)):
                return None
        else:
            reason = obstacle or editor.objection(document, edited.text)
        shown = [standing for mention in edited.mentions for standing in standings.get(mention.url, ())]
        return BatchPlace(
            batch_id=batch.id,
            handle=None if reason else document.handle,
            kind=document.kind,
            title=document.title,
            url=document.url,
            edit_url=document.edit_url,
            is_cloak=document.cloak_id is not None,
            state=EditState.LEFT if reason else EditState.PLANNED,
            reason=reason,
            mentions=[asdict(mention) for mention in edited.mentions],
            shown_on=_pages_showing(document, includers[document.handle], shown),
            previewed=digest(document.text),
        )

    documents = chain(found.cloaks, map(Holding.with_text, found.holders))
    return [place for place in await a_few_at_once(place_of, documents) if place]


def _pages_showing(document: Editable, includers: list[str], standings: Sequence[Standing]) -> list[str]:
    if document.is_shared:
        framed = [standing.page for standing in standings if standing.place is Place.EVERY_PAGE]
        pages = includers or framed or [standing.page for standing in standings]
    elif document.url:
        further = (one.page for one in standings if one.edit_url and one.edit_url == document.edit_url)
        pages = [document.url, *further]  # a long post goes on at /2/
    else:
        pages = []
    return list(dict.fromkeys(pages))[:_PAGES_TO_CONFIRM_BY]


def _take_verdict(plan: LinkPlan, link: BatchLink, result: CheckResult, classifier: Classifier) -> None:
    link.result, verdict = RESULT.dump_json(result), result.verdict
    if verdict and (note := hides_no_tag([hop.url for hop in verdict.hops], classifier)):
        link.note, link.earns = note, False
    if verdict and verdict.status.is_problem and not plan.keeps_problem:
        link.refusal = f"The replacement has a problem ({verdict.status.label}). {verdict.message}"


def _leave_refused(places: Sequence[BatchPlace], links: Sequence[BatchLink]) -> None:
    """They keep their handles, for an owner who insists."""
    refused = {(link.url, link.is_cloak): link.refusal for link in links if link.refusal}
    for place in places:
        refusals = [refused.get((mention["url"], place.is_cloak)) for mention in place.mentions]
        if place.handle and all(refusals):
            place.state, place.reason = EditState.LEFT, refusals[0]


def _other_spellings(request: FixRequest, found: Found) -> list[str]:
    if not request.wishes:
        return []
    named = {link_key(plan.url) for plan in found.plans}
    targets = {target_key(plan.url) for plan in found.plans if not plan.is_cloak}
    others = [
        link.url for key, link in found.known.items() if key not in named and target_key(link.url) in targets
    ]
    if not others:
        return []
    return [
        "Links to the same page with another ID or sub-ID stay as they are: "
        f"{len(others):,}, such as {others[0]}"
    ]
