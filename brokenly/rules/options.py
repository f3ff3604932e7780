"""Checks scan options, wherever they were typed."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from brokenly.model.errors import InvalidInput
from brokenly.model.options import ScanOptions
from brokenly.rules.crawling.paths import checked_paths
from brokenly.rules.typed_lists import entries_in


def merged_options(base: Mapping[str, Any], changes: Mapping[str, Any]) -> ScanOptions:
    """Only the changes are judged, so that what an earlier version stored stops no scan."""
    from brokenly.rules.affiliate.patterns import check_pattern  # with the table of networks, which is slow

    given = _parsed(changes)
    lists = {
        "include": checked_paths(given.include, "include"),
        "exclude": checked_paths(given.exclude, "exclude"),
        "patterns": [check_pattern(entry) for line in given.patterns for entry in entries_in(line)],
    }
    return _parsed({**base, **changes, **{name: lists[name] for name in lists if name in changes}})


def site_options(base: Mapping[str, Any], changes: Mapping[str, Any]) -> ScanOptions:
    """These hold for every scan. A single scan may be told to check nothing."""
    options = merged_options(base, changes)
    if "max_checks" in changes and options.max_checks == 0:
        raise InvalidInput(
            "With 0 checks per scan, no link would ever be checked. For no limit, leave it empty "
            "(null in the API, --reset max-checks in a command). To stop scanning, pause the site.",
            "max_checks",
        )
    return options


def looking_also_for(options: ScanOptions, other: ScanOptions) -> ScanOptions:
    """`options`, widened to pick every link that `other` picks."""
    widened: dict[str, Any] = {"patterns": tuple(dict.fromkeys((*options.patterns, *other.patterns)))}
    if other.all_links:
        sections = tuple(dict.fromkeys((*options.ordinary_in, *other.ordinary_in)))
        widened |= {"all_links": True, "sections": sections}
    return options.model_copy(update=widened)


def _parsed(values: Mapping[str, Any]) -> ScanOptions:
    try:
        return ScanOptions.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidInput(f"{first['loc'][0]}: {first['msg']}", str(first["loc"][0])) from None
