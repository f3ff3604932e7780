"""How a job picks links, whatever its source."""

from collections.abc import Iterable
from hashlib import blake2b

from brokenly import __version__
from brokenly.model.options import ScanOptions
from brokenly.pipeline.run import Run
from brokenly.rules.affiliate.picking import Picker
from brokenly.rules.crawling.paths import PathFilter


def picker_for(run: Run, pages: Iterable[str] = (), listed: Iterable[str] = ()) -> Picker:
    options = run.options
    paths = PathFilter(options.include, options.exclude)
    return Picker(run.classifier, run.own.hosts, paths, options.ordinary_in, pages, listed)


def fingerprint(options: ScanOptions, follow_links: bool) -> str:
    chosen = (__version__, options.patterns, options.all_links and options.sections, follow_links)
    return blake2b(repr(chosen).encode(), digest_size=8).hexdigest()
