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
from brokenly.web.framework.routing import LARGEST_FORM, get, post
from brokenly.web.pages.fix_batches import on_fix_tab, start_preview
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
    request, ignored = _chosen(visit, site)
    if not request and not ignored:
        raise InvalidInput("Give a new address for at least one link, or tick Unlink or Ignore.")
    for target_id in ignored:
        link_id = link_screens.live_link_of(visit.db, site.id, target_id)
        links.ignore(visit.db, link_screens.one_link(visit.db, site.id, link_id))
    flash = f"{counted(len(ignored), 'link')} ignored: still checked, but nobody is told." if ignored else ""
    if request is None:
        return visit.redirect(visit.url(f"{visit.base}/fix", target=None, **{"from": None}), flash)
    return start_preview(visit, site, request, flash)


def _chosen(visit: PageRequest, site: Site) -> tuple[FixRequest | None, list[int]]:
    """The edits, and the targets to ignore. Each row may ask for one thing."""
    wishes, ignored = [], []
    to_unlink, to_ignore = _ticked(visit, "unlink"), _ticked(visit, "ignore")
    for target_id, urls in spellings_of(visit.db, site.id, _ticked(visit, "problem")).items():
        name = f"new-{target_id}"
        if taken := visit.field(f"take-{target_id}"):
            address, respelt = checked_address(taken, name), suggestions.respeller(site)
            wishes += [Wish(url, respelt(address, url)) for url in urls]
            continue
        typed = visit.field(name).strip()
        asked = {
            # An address that we filled in ourselves gives way to a tick.
            "give a new address": typed and typed not in map(corrected, urls),
            "tick Unlink": target_id in to_unlink,
            "tick Ignore": target_id in to_ignore,
        }
        if len(clash := [what for what in asked if asked[what]]) > 1:
            raise InvalidInput(f"Either {clash[0]} or {clash[1]}, but not both.", name)
        if target_id in to_ignore:
            ignored.append(target_id)
        elif target_id in to_unlink:
            wishes += [Wish(url) for url in urls]
        elif typed:
            address = checked_address(typed, name)
            wishes += [Wish(url, address) for url in urls]
    return fixing.replacing(wishes) if wishes else None, ignored


def _ticked(visit: PageRequest, name: str) -> set[int]:
    return set(visit.field_numbers(name))


def look_for_more(visit: PageRequest, site: Site) -> Response:
    suggestions.start_suggesting(visit.db, site)
    return visit.redirect(visit.url(f"{visit.base}/fix"))


def import_file(visit: PageRequest, site: Site) -> Response:
    return start_preview(visit, site, fixing.importing(visit.file("file")))


ROUTES = [
    post("/sites/{site}/fix/suggest", on_fix_tab(look_for_more), again=on_fix_tab(problems_page)),
    get("/sites/{site}/fix", on_fix_tab(problems_page)),
    post("/sites/{site}/fix", on_fix_tab(preview), again=on_fix_tab(problems_page)),
    post(
        "/sites/{site}/fix/import",
        on_fix_tab(import_file),
        again=on_fix_tab(problems_page),
        largest=MAX_IMPORT_BYTES + LARGEST_FORM,
    ),
]
