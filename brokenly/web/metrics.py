"""/metrics for Prometheus, behind BROKENLY_METRICS_TOKEN."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from hmac import compare_digest
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from brokenly.model.verdict import Status
from brokenly.settings import Settings
from brokenly.store.database import Database
from brokenly.store.queries.gauges import Gauges, read_gauges


def metrics_route(db: Database, settings: Settings) -> Route:
    def metrics(request: Request) -> Response:
        if not settings.metrics_token:
            return PlainTextResponse("Metrics are off. Set BROKENLY_METRICS_TOKEN.\n", 404)
        wanted = f"Bearer {settings.metrics_token.get_secret_value()}"
        if not compare_digest(request.headers.get("authorization", "").encode(), wanted.encode()):
            return PlainTextResponse("Send the metrics token.\n", 401, {"WWW-Authenticate": "Bearer"})
        return Response(generate_latest(_Collector(read_gauges(db))), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return Route("/metrics", metrics)


@dataclass(frozen=True, slots=True)
class _Collector:
    gauges: Gauges

    def collect(self) -> Iterator[GaugeMetricFamily]:
        gauges = self.gauges
        depth = {(status.value,): jobs for status, jobs in gauges.unfinished.items()}
        yield _gauge("queue_depth", "Jobs that wait or run.", depth, "status")
        yield _gauge("queue_wait_seconds", "Age of the oldest waiting job.", {(): gauges.longest_wait})
        yield _gauge("stuck_jobs", "Jobs whose process fell silent, and not resumed.", {(): gauges.stuck})

        ended = Counter((kind.value, status.value) for kind, status, _ in gauges.recent_jobs)
        yield _gauge("recent_jobs", "Jobs that ended in the last 24 hours.", ended, "kind", "status")
        times: dict[tuple[str, str], float] = {}
        for kind in {kind for kind, _, _ in gauges.recent_jobs}:
            took = sorted(seconds for other, _, seconds in gauges.recent_jobs if other is kind)
            times |= {(kind.value, str(q)): took[round(q * (len(took) - 1))] for q in (0.5, 0.95, 1)}
        yield _gauge("job_duration_seconds", "How long those jobs took.", times, "kind", "quantile")

        verdicts = {(status.value,): gauges.verdicts[status] for status in Status}
        yield _gauge("verdicts", "Affiliate links by their latest verdict.", verdicts, "status")
        blocked = {(host,): links for host, links in gauges.blocked.items()}
        yield _gauge("blocked_links", "Links whose latest check this host blocked.", blocked, "host")


def _gauge(name: str, meaning: str, values: Mapping[Any, float], *labels: str) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"brokenly_{name}", meaning, labels=labels)
    for key, value in values.items():
        family.add_metric(key, value)
    return family
