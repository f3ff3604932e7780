"""The Fix tab: the problems, with a field for each replacement, and a file of many."""

from functools import partial

from starlette.responses import Response

from brokenly.model.errors import InvalidInput
from brokenly.model.fixing import FixRequest, Wish
from brokenly.model.jobs import JobKind
from brokenly.model.links import LinkKind
from brokenly.report.wording import counted
from brokenly.rules.edits.import_file import MAX_IMPORT_BYTES
from brokenly.rules.edits.typed import checked_address
from brokenly.rules.urls.mistyped import corrected
from brokenly.service.actions import fixing, links, suggestions, wordpress
from brokenly.store.queries import link_lists, link_screens, overview
from brokenly.store.queries.to_fix import ToFix, problems_to_fix, spellings_of
from brokenly.store.scanning.jobs import active_jobs
from brokenly.store.suggesting.suggestions import suggestions_for
from brokenly.store.tables.sites import Site
from brokenly.web.framework.page_request import PageRequest
from brokenly.web.framework.paging import paged
from brokenly.web.framework.routing import LARGEST_FORM, get, on_site, post
from brokenly.web.pages.fix_batches import start_preview
from brokenly.web.pages.link_lists import Kind

PROBLEMS_A_PAGE = 50


def problems_page(visit: PageRequest, site: Site) -> Response:
    db, kind = visit.db, LinkKind(visit.query_choice("kind", Kind) or Kind.AFFILIATE)
    only = visit.query_number("target")
    page = paged(visit, partial(problems_to_fix, db, site.id, kind, only), PROBLEMS_A_PAGE)
    if only and not page.total and not visit.error:  # it has been fixed or muted since
        return visit.redirect(visit.url(f"{visit.base}/fix", target=None))
    typed, unlinked = _filled_in(visit, site, list(page.rows))
    return visit.render(
        "fix/problems.html",
        site=site,
        kind=kind,
        page=page,
        typed=typed,
        unlinked=unlinked,
        suggested=suggestions_for(db, site.id, list(typed)),
        is_looking=any(job.kind is JobKind.SUGGEST for job in active_jobs(db, site_id=site.id)),
        connection=wordpress.connection(db, visit.settings, site),
        counts=link_lists.counts(db, site.id, kind) if not page.total else {},
        gap=overview.coverage_gaps(db, [site.id]).get(site.id) if not page.total else None,
        tip=visit.request.app.state.demo_tip,
    )


def _filled_in(visit: PageRequest, site: Site, problems: list[ToFix]) -> tuple[dict[int, str], set[int]]:
    """By target: what a refused form held, or an earlier preview, or else a mistyped address put right."""
    links = {problem.link.target_id: problem.link for problem in problems}
    if visit.error and "file" not in visit.form:
        return {one: visit.field(f"new-{one}") for one in links}, _ticked(visit, "unlink")
    if batch_id := visit.query_number("from"):
        asked = {
            wish.url: wish.replace_with for wish in fixing.outline(visit.db, site, batch_id).request.wishes
        }
        wishes = {one: asked[link.url] for one, link in links.items() if link.url in asked}
        return {one: wishes.get(one) or "" for one in links}, {one for one in wishes if wishes[one] is None}
    return {one: corrected(link.url) or "" for one, link in links.items()}, set()


def preview(visit: PageRequest, site: Site) -> Response:
    shown, ignored = _ticked(visit, "problem"), _ticked(visit, "ignore")
    ignored = {one for one in ignored if not visit.field(f"take-{one}")}
    spellings = spellings_of(visit.db, site.id, shown)
    request = _request(visit, site, {one: urls for one, urls in spellings.items() if one not in ignored})
    ignored &= spellings.keys()
    if not request and not ignored:
        raise InvalidInput("Give a new address for at least one link, or tick Unlink or Ignore.")
    for target_id in ignored:
        link_id = link_screens.live_link_of(visit.db, site.id, target_id)
        links.ignore(visit.db, link_screens.one_link(visit.db, site.id, link_id))
    flash = f"{counted(len(ignored), 'link')} ignored: still checked, but nobody is told." if ignored else ""
    if request is None:
        return visit.redirect(visit.url(f"{visit.base}/fix", target=None, **{"from": None}), flash)
    return start_preview(visit, site, request, flash)


def _request(visit: PageRequest, site: Site, spellings: dict[int, list[str]]) -> FixRequest | None:
    wishes, unlinked = [], _ticked(visit, "unlink")
    for target_id, urls in spellings.items():
        name = f"new-{target_id}"
        typed = visit.field(name).strip()
        if taken := visit.field(f"take-{target_id}"):
            address, respelt = checked_address(taken, name), suggestions.respeller(site)
            wishes += [Wish(url, respelt(address, url)) for url in urls]
            continue
        # An address that we filled in ourselves gives way to a tick.
        if target_id in unlinked and typed and typed not in map(corrected, urls):
            raise InvalidInput("Give a new address or tick Unlink, but not both.", name)
        if target_id in unlinked:
            wishes += [Wish(url) for url in urls]
        elif typed:
            address = checked_address(typed, name)
            wishes += [Wish(url, address) for url in urls]
    return fixing.replacing(wishes) if wishes else None


def _ticked(visit: PageRequest, name: str) -> set[int]:
    return set(visit.field_numbers(name))


def look_for_more(visit: PageRequest, site: Site) -> Response:
    suggestions.start_suggesting(visit.db, site)
    return visit.redirect(visit.url(f"{visit.base}/fix"))


def import_file(visit: PageRequest, site: Site) -> Response:
    return start_preview(visit, site, fixing.importing(visit.file("file")))


ROUTES = [
    post("/sites/{site}/fix/suggest", on_site(look_for_more), again=on_site(problems_page)),
    get("/sites/{site}/fix", on_site(problems_page)),
    post("/sites/{site}/fix", on_site(preview), again=on_site(problems_page)),
    post(
        "/sites/{site}/fix/import",
        on_site(import_file),
        again=on_site(problems_page),
        largest=MAX_IMPORT_BYTES + LARGEST_FORM,
    ),
]
