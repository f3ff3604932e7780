"""The bodies that name a site or change its options."""

from collections.abc import Callable
from typing import Any

from pydantic import Field

from brokenly.model.options import ScanOptions
from brokenly.rules.options import merged_options, site_options
from brokenly.web.api.inputs import blaming
from brokenly.web.api.shapes import Body


class WithOptions(Body):
    options: ScanOptions | None = Field(None, description="Those left out keep the site's own value.")

    def given_options(self) -> dict[str, Any]:
        """For one job."""
        return self._checked(merged_options)

    def given_site_options(self) -> dict[str, Any]:
        return self._checked(site_options)

    def _checked(self, check: Callable[[dict[str, Any], dict[str, Any]], ScanOptions]) -> dict[str, Any]:
        """In full, so that a refused request changes nothing."""
        given = self._given()
        for name, value in given.items():
            with blaming(f"options.{name}"):
                check({}, {name: value})
        return given

    def _given(self) -> dict[str, Any]:
        return self.options.model_dump(exclude_unset=True) if self.options else {}


class WithDomain(WithOptions):
    domain: str = Field(
        description="A domain, a URL, a sitemap or a YouTube channel.", examples=["myblog.example"]
    )
