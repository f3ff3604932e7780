"""Every call of the API, a file for each topic."""

from brokenly.web.api.calls import (
    alerts,
    amazon,
    audit,
    edits,
    feeds,
    jobs,
    links,
    recipients,
    schedulers,
    secret_headers,
    sites,
    suggestions,
    tasks,
    traffic,
    usage,
    wordpress,
)

_TOPICS = (
    jobs,
    tasks,
    sites,
    links,
    audit,
    suggestions,
    wordpress,
    edits,
    traffic,
    recipients,
    alerts,
    secret_headers,
    schedulers,
    usage,
    amazon,
    feeds,
)
ENDPOINTS = tuple(endpoint for topic in _TOPICS for endpoint in topic.endpoints)
