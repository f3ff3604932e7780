"""CSV files, sent as they are written."""

import re
from collections.abc import Iterator

from starlette.responses import Response, StreamingResponse


def csv_download(name: str, content: Iterator[bytes]) -> Response:
    disposition = f'attachment; filename="{re.sub(r"[^A-Za-z0-9.-]", "-", name)}.csv"'
    return StreamingResponse(content, media_type="text/csv", headers={"content-disposition": disposition})
