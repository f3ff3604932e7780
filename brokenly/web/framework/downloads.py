"""Files, sent as they are written."""

import mimetypes
import re
from collections.abc import Iterator, Mapping

from starlette.responses import Response, StreamingResponse


def download(name: str, content: Iterator[bytes], headers: Mapping[str, str] | None = None) -> Response:
    """The name's ending gives the media type."""
    name = re.sub(r"[^A-Za-z0-9.-]", "-", name)
    named = {**(headers or {}), "content-disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(content, headers=named, media_type=mimetypes.guess_type(name)[0])
