"""Every call of the API, a file for each topic."""

from brokenly.web.api.calls import (
    alerts,
    amazon,
    audit,
    edits,
    feeds,
    jobs,
    links,
    lists,
    recipients,
    schedulers,
    secret_headers,
    sites,
    suggestions,
    tasks,
    traffic,
    usage,
    wordpress,
    youtube,
)

_TOPICS = (
    jobs,
    tasks,
    sites,
    lists,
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
    youtube,
)
ENDPOINTS = tuple(endpoint for topic in _TOPICS for endpoint in topic.endpoints)
