"""Where the templates are, and how they are rendered."""

from pathlib import Path

import jinja2

from brokenly.report import wording

_PACKAGE = Path(__file__).resolve().parents[1]
# An editable install keeps a stale copy, so the checkout's folder comes first.
_IN_CHECKOUT = (_PACKAGE.parent / "pyproject.toml").is_file() and (_PACKAGE.parent / "templates").is_dir()
TEMPLATES = _PACKAGE.parent / "templates" if _IN_CHECKOUT else _PACKAGE / "_templates"


def environment() -> jinja2.Environment:
    """A new one, to which the caller may add filters and globals."""
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=jinja2.select_autoescape(disabled_extensions=("txt",), default=True),
        undefined=jinja2.StrictUndefined,
        finalize=_plain,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters.update(counted=wording.counted, duration=wording.duration, inert=wording.inert)
    made.filters.update(time_left=wording.time_left)
    return made


def _plain(value: object) -> object:
    """Crawled text must not reverse or hide what stands beside it."""
    return wording.printable(value) if type(value) is str else value
