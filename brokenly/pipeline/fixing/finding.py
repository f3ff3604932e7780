"""Finds the links that a request is about, and the documents that hold them."""

import asyncio
from dataclasses import dataclass, field, replace

from brokenly.model.fixing import FixKind, FixRequest
from brokenly.model.trace import Hop
from brokenly.pipeline.fixing.editor import Editable, Editor
from brokenly.pipeline.fixing.public_pages import a_few_at_once, redirect_from
from brokenly.pipeline.run import Run
from brokenly.rules.affiliate.cloaks import may_act
from brokenly.rules.edits.rewrite import reading_of
from brokenly.rules.edits.spelling import link_key
from brokenly.rules.fixing.planning import LinkPlan, Planner, SiteLink, links_to_plan
from brokenly.store.fixing import site_links
from brokenly.store.fixing.progress import packed, unpacked
from brokenly.store.fixing.site_links import Standing

_BY_RULE = (FixKind.RETAG, FixKind.MOVE)  # they also cover links that no scan has met, as in drafts
_ANOTHER_ADDRESS = "This cloak is also listed under another address, with another target."


@dataclass(frozen=True, slots=True)
class Holding:
    """A document with planned links. A whole site may have them, so its text is kept packed."""

    document: Editable
    packed_text: bytes
    keys: tuple[str, ...]  # of those links

    def with_text(self) -> Editable:
        return replace(self.document, text=unpacked(self.packed_text))


@dataclass(slots=True)
class Found:
    known: dict[str, SiteLink]  # by key
    plans: list[LinkPlan] = field(default_factory=list)
    cloaks: list[Editable] = field(default_factory=list)
    holders: list[Holding] = field(default_factory=list)
    # The public ones, without their text, by their address's key and by where they are edited.
    pages: dict[str, Editable] = field(default_factory=dict)

    def document_of(self, standing: Standing) -> Editable | None:
        """A post may have several pages, which all name one place to edit it."""
        return self.pages.get(link_key(standing.page)) or self.pages.get(standing.edit_url or "")


async def find(run: Run, editor: Editor | None, request: FixRequest) -> Found:
    planner = Planner(request, run.site.own_ids, run.classifier)
    stored = await run.store(site_links.site_links, run.claim.db, run.site.id)
    found = Found({link_key(link.url): link for link in stored})
    links = links_to_plan(request, found.known, run.site.url)
    planned = [(link, plans) for link in links.values() if (plans := planner.plans_for(link))]
    found.plans = [plan for link, plans in planned if not link.is_own for plan in plans]

    async def with_cloak(link: SiteLink, plans: list[LinkPlan]) -> tuple[list[LinkPlan], Editable | None]:
        if not any(plan.new_url or plan.reason for plan in plans):
            return plans, None
        seen_target = link.hops[1].url if len(link.hops) > 1 else None
        if editor and (cloak := await editor.cloak(link.url, seen_target)):
            return planner.plans_for(replace(link, cloak_target=cloak.text)), cloak
        if not link.hops and not may_act(link.url) and (target := await redirect_from(run, link.url)):
            return planner.plans_for(replace(link, hops=(Hop(link.url), Hop(target)))), None
        return plans, None

    own = [(link, plans) for link, plans in planned if link.is_own]
    _add_cloaks(found, await a_few_at_once(lambda pair: with_cloak(*pair), own))
    if editor:
        await _search(run, editor, planner if request.kind in _BY_RULE else None, found, set(links))
    return found


def _add_cloaks(found: Found, looked_up: list[tuple[list[LinkPlan], Editable | None]]) -> None:
    targets: dict[str | None, str | None] = {}
    for plans, cloak in looked_up:
        for plan in plans:
            if not (cloak and plan.is_cloak):
                found.plans.append(plan)
            elif cloak.cloak_id not in targets:
                targets[cloak.cloak_id] = plan.new_url
                found.plans.append(plan)
                found.cloaks.append(cloak)
            elif targets[cloak.cloak_id] != plan.new_url:
                found.plans.append(replace(plan, reason=_ANOTHER_ADDRESS))


async def _search(run: Run, editor: Editor, planner: Planner | None, found: Found, met: set[str]) -> None:
    wanted = {link_key(plan.url) for plan in found.plans if not (plan.is_cloak or plan.reason)}
    async for document in editor.documents():
        spots = reading_of(document.text, document.url or run.site.url, document.syntax).spots
        held = {link_key(spot.url): spot.url for spot in spots}
        for key, url in held.items():
            if planner and key not in met and not run.own.holds(url):
                met.add(key)
                for plan in planner.plans_for(SiteLink(url=url)):
                    found.plans.append(plan)
                    wanted |= set() if plan.reason else {key}
        bare = replace(document, text="")
        if document.url:
            names = filter(None, (link_key(document.url), document.edit_url))
            found.pages |= dict.fromkeys(names, bare)
        if keys := wanted & held.keys():
            found.holders.append(Holding(bare, packed(document.text), tuple(keys)))
        await asyncio.sleep(0)  # a long listing must not starve the heartbeat
