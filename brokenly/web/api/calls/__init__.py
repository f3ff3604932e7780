"""Every call of the API, a file for each topic."""

from brokenly.web.api.calls import (
    alerts,
    amazon,
    audit,
    jobs,
    links,
    recipients,
    schedulers,
    sites,
    tasks,
    traffic,
    usage,
)

_TOPICS = (jobs, tasks, sites, links, audit, traffic, recipients, alerts, schedulers, usage, amazon)
ENDPOINTS = tuple(endpoint for topic in _TOPICS for endpoint in topic.endpoints)
