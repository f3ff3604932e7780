"""The name by which the pipeline reads a site."""

from brokenly.pipeline.sources.reading import read_site as crawl

__all__ = ["crawl"]
