"""How a site is scanned. One model checks these for the command line, the web and the API."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from brokenly.model.jobs import Clicks
from brokenly.model.links import Section

Line = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500, pattern=r"^[^\x00-\x1f]*$")
]
Lines = Annotated[tuple[Line, ...], Field(max_length=200)]
MAX_COUNT = 100_000_000


class ScanOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    use_sitemap: bool = Field(True, description="Find pages through the site's sitemaps.")
    find_links: bool = Field(False, description="Also follow links between the site's pages.")
    max_pages: int = Field(0, ge=0, le=MAX_COUNT, description="Pages to crawl at most; 0 is no limit.")
    concurrency: int = Field(20, ge=1, le=100, description="Pages fetched at once.")
    include: Lines = Field((), description="Crawl only these paths.")
    exclude: Lines = Field((), description="Never crawl these paths.")
    patterns: Lines = Field((), description="Your own affiliate domains and paths.")
    clicks: Clicks = Field(Clicks.SAMPLED, description="Which network links are followed through.")
    max_checks: int | None = Field(None, ge=0, le=MAX_COUNT, description="Links to check at most.")
    per_host: int | None = Field(None, ge=1, le=100, description="Requests at once to any one host.")
    host_delay: float | None = Field(None, ge=0, le=60, description="Seconds between requests to a host.")
    connections: int = Field(100, ge=1, le=1000, description="Requests at once, in all.")
    timeout: float = Field(30, gt=0, le=600, description="Seconds for each request, body included.")
    all_links: bool = Field(False, description="Also check ordinary internal and external links.")
    sections: tuple[Section, ...] = Field(
        tuple(Section), max_length=3, description="Where on a page ordinary links are taken from."
    )
    crawl_error_pages: bool = Field(False, description="Read links on error pages too.")
    warm_cache: bool = Field(False, description="Ask again for pages that missed the CDN's cache.")

    @property
    def ordinary_in(self) -> tuple[Section, ...]:
        """Where ordinary links are checked too."""
        return self.sections if self.all_links else ()
