"""Checks scan options, wherever they were typed."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from brokenly.model.errors import InvalidInput
from brokenly.model.options import ScanOptions
from brokenly.rules.affiliate.patterns import check_pattern


def merged_options(base: Mapping[str, Any], changes: Mapping[str, Any]) -> ScanOptions:
    try:
        options = ScanOptions.model_validate({**base, **changes})
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidInput(f"{first['loc'][0]}: {first['msg']}", str(first["loc"][0])) from None
    return options.model_copy(update={"patterns": tuple(map(check_pattern, options.patterns))})
