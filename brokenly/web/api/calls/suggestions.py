"""What to link to instead."""

from pydantic import Field

from brokenly.report.suggestions import suggestions_record
from brokenly.service.actions import suggestions
from brokenly.store.tables.sites import Site
from brokenly.web.api.calls.jobs import JobData
from brokenly.web.api.endpoint import Caller, Endpoints
from brokenly.web.api.shapes import Data, Paged, Paging

endpoints = Endpoints("Suggestions")


class SuggestionData(Data):
    url: str = Field(description="An affiliate link with your own ID.")
    destination: str | None = Field(description="The shop's page, unless a feed hides it.")
    title: str
    why: str
    same_product: bool = Field(description="True only when that is sure.")


class SuggestedData(Data):
    id: int = Field(description="The link's.")
    url: str
    suggestions: list[SuggestionData] = Field(description="Three at most, the best first.")


class SuggestedList(Paged):
    problems: list[SuggestedData]


@endpoints.add("GET", "/sites/{site_id}/suggestions")
def list_suggestions(caller: Caller, site: Site, query: Paging) -> SuggestedList:
    """List the problems, the costliest first, with the replacements found for each."""
    page, total = suggestions.for_problems(caller.db, site, query.offset, query.limit)
    problems = [SuggestedData(id=one.link.id, **suggestions_record(*one)) for one in page]
    return SuggestedList(problems=problems, **query.of(total))


@endpoints.add("POST", "/sites/{site_id}/suggestions", status=202)
def find_suggestions(caller: Caller, site: Site) -> JobData:
    """Look for replacements again, in the shops too."""
    return JobData.of(suggestions.start_suggesting(caller.db, site), site)
