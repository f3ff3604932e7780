"""Every call of the API, a file for each topic."""

from brokenly.web.api.calls import (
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

_TOPICS = (jobs, tasks, sites, links, audit, traffic, recipients, schedulers, usage, amazon)
ENDPOINTS = tuple(endpoint for topic in _TOPICS for endpoint in topic.endpoints)
