"""Learns where a site really is, and what its robots.txt says there."""

from brokenly.model.errors import ScanFailed
from brokenly.model.trace import Failure
from brokenly.net.http.follow import follow
from brokenly.net.http.site_readings import SITE_PAGE
from brokenly.pipeline.run import Run
from brokenly.pipeline.sources.website.own_site import RobotsFile
from brokenly.rules.crawling.page_errors import page_error
from brokenly.rules.crawling.robots import Robots
from brokenly.rules.urls import urls

_NO_CONNECTION = {Failure.REFUSED, Failure.RESET, Failure.TLS, Failure.PROXY}


async def resolve_origin(run: Run) -> tuple[str, Robots]:
    """The job's address at the origin where the site lives, and that origin's rules."""
    typed = urls.origin_of(run.job.url)
    file = await run.own.read_robots(typed, attempts=1)
    if not file.rules:
        file = await _over_http(run, typed, file) or file
    if not file.rules and file.visit.answer.is_transient:
        file = await run.own.read_robots(typed)
    if not file.rules:
        error = page_error(file.visit.trace)
        raise ScanFailed(f"Cannot read {typed}/robots.txt: {error.message if error else 'no answer'}")
    origin = await _settled_origin(run, typed, file.visit.answer.url)
    # Some sites send every address at their old name to the homepage, so this may be a new file.
    rules = (await run.own.robots_for(origin)).rules or file.rules
    return run.job.url.replace(typed, origin, 1), rules


async def _over_http(run: Run, origin: str, failed: RobotsFile) -> RobotsFile | None:
    """robots.txt of a site that has no HTTPS at all."""
    if not origin.startswith("https:") or failed.visit.trace.failure not in _NO_CONNECTION:
        return None
    if (await run.fetcher.fetch(origin + "/", SITE_PAGE, attempts=1)).failure not in _NO_CONNECTION:
        return None
    file = await run.own.read_robots(origin.replace("https:", "http:", 1), attempts=1)
    return file if file.rules and file.visit.answer.url.startswith("http:") else None


async def _settled_origin(run: Run, typed: str, robots_at: str) -> str:
    if run.own.holds(robots_at):
        return urls.origin_of(robots_at)
    # robots.txt alone may be kept elsewhere. If the homepage goes there too, the site has moved.
    home = await follow(run.fetcher, typed + "/", SITE_PAGE, stop_before=run.own.is_off_limits)
    moved_to = urls.origin_of(home.answer.url)
    if moved_to != urls.origin_of(robots_at) or not home.answer.ok or page_error(home.trace):
        return typed
    run.own.adopt(moved_to)
    # A site that became a folder of another is entered by its redirect, not at the other's homepage.
    return moved_to if urls.path_of(home.answer.url) == "/" else typed
